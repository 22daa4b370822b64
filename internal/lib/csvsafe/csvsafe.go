// Package csvsafe keeps users' text from becoming a formula when a CSV file is
// opened in a spreadsheet.
package csvsafe

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// risky is what a spreadsheet may take for the start of a formula, in plain and
// full-width forms, and the mark itself, so that restoring is exact.
const risky = "=+-@＝＋－＠\t\r\n'"

// breaks are where a cell can be cut in two. In much of Europe a spreadsheet
// splits rows at semicolons, and then misses the quotes around the cell too.
const breaks = ";\t\r\n"

func startsWithAny(text, characters string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return text != "" && strings.ContainsRune(characters, first)
}

func startsRisky(text string) bool { return startsWithAny(strings.TrimLeft(text, " "), risky) }

// continuesRisky is for what follows a break. A quote there may open the new cell.
func continuesRisky(text string) bool { return startsWithAny(strings.TrimLeft(text, ` "`), risky) }

// Cell returns text with an apostrophe wherever a formula could start: in front,
// and after each semicolon, tab or line break.
func Cell(text string) string {
	mark := ""
	if startsRisky(text) {
		mark = "'"
	}
	return mark + afterBreaks(text, func(out *strings.Builder, rest string) string {
		if continuesRisky(rest) {
			out.WriteByte('\'')
		}
		return rest
	})
}

// Restore is the reverse of Cell.
func Restore(cell string) string {
	return afterBreaks(RestoreStart(cell), func(_ *strings.Builder, rest string) string {
		if text, marked := strings.CutPrefix(rest, "'"); marked && continuesRisky(text) {
			return text
		}
		return rest
	})
}

// afterBreaks copies text. After each break it calls change, which may write
// something, and returns what is left to copy.
func afterBreaks(text string, change func(out *strings.Builder, rest string) string) string {
	var out strings.Builder
	for {
		end := strings.IndexAny(text, breaks) + 1
		if end == 0 {
			return out.String() + text
		}
		out.WriteString(text[:end])
		text = change(&out, text[end:])
	}
}

// RestoreStart is Restore for a file whose writer marked only the start of cells.
func RestoreStart(cell string) string {
	if text, marked := strings.CutPrefix(cell, "'"); marked && startsRisky(text) {
		return text
	}
	return cell
}

// guardedText is how programs keep a spreadsheet from changing a number: '007 or ="007".
var guardedText = regexp.MustCompile(`^(?:'(\(?\d[\d ()./-]*)|="([^"]*)")$`)

// Unguard returns the value of a cell that any program may have guarded against spreadsheets.
func Unguard(cell string) string {
	if !startsWithAny(cell, "'=") {
		return cell
	}
	if parts := guardedText.FindStringSubmatch(cell); parts != nil {
		return parts[1] + parts[2]
	}
	return RestoreStart(cell)
}
