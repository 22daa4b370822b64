// Package csvsafe keeps users' text from becoming a formula when a CSV file is
// opened in a spreadsheet.
package csvsafe

import "strings"

// risky is what a spreadsheet may take for the start of a formula, in plain and
// full-width forms, and the mark itself, so that Restore is exact.
const risky = "=+-@＝＋－＠\t\r\n'"

func startsRisky(text string) bool {
	return strings.IndexAny(strings.TrimLeft(text, " "), risky) == 0
}

// Cell returns text with an apostrophe in front if it needs one.
func Cell(text string) string {
	if startsRisky(text) {
		return "'" + text
	}
	return text
}

// Restore is the reverse of Cell.
func Restore(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && startsRisky(text) {
		return text
	}
	return cell
}
