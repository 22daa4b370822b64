package sheet

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

type hyperlink struct {
	row, column int32
	// target is empty if a formula works it out.
	target string
}

// hyperlinks are a sheet's. Of two in one cell, the later counts.
type hyperlinks []hyperlink

func (h hyperlinks) sort() {
	slices.SortStableFunc(h, func(a, b hyperlink) int { return cmp.Compare(a.row, b.row) })
}

// inRow needs the hyperlinks to be sorted.
func (h hyperlinks) inRow(row int) hyperlinks {
	byRow := func(link hyperlink, row int) int { return cmp.Compare(int(link.row), row) }
	start, _ := slices.BinarySearchFunc(h, row, byRow)
	end, _ := slices.BinarySearchFunc(h, row+1, byRow)
	return h[start:end]
}

var (
	linkFormula = regexp.MustCompile(`^(?i:HYPERLINK)\(\s*"((?:[^"]|"")*)"\s*[,;)]`)
	// labelledFormula has a quoted label, which is what its cell then shows.
	labelledFormula = regexp.MustCompile(`^(?i:HYPERLINK)\(.*,\s*"[^"]*"\s*\)$`)
)

// formulas finds hyperlinks in formulas. One that is filled down is written once,
// so this remembers its target under its index.
type formulas map[string]string

func (f formulas) target(text, index string) (target string, isLink bool) {
	if text == "" {
		target, isLink = f[index]
		return target, isLink
	}
	if match := linkFormula.FindStringSubmatch(text); match != nil {
		target = strings.Clone(strings.ReplaceAll(match[1], `""`, `"`))
	} else if !labelledFormula.MatchString(text) {
		return "", false
	}
	if index != "" {
		f[index] = target
	}
	return target, true
}
