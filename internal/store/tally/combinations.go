package tally

import (
	"bytes"
	"cmp"
	"slices"
	"strings"
)

// A click is counted in one of two ways. Mostly it is in one share of Combinations, so that a report
// can be narrowed to any values together. Older clicks, and the rarest ones once a tally has too many
// combinations, are instead in one share of each dimension. Those cannot be narrowed.

// combinationsPerValue is how many more combinations a tally keeps than values of one dimension.
const combinationsPerValue = 8

// separator is a control character, which no value has.
const separator = "\x1f"

// Values holds one click's value in each dimension.
type Values [Dimensions]string

// AppendCombination writes the name of the share of Combinations that counts these values.
func (v *Values) AppendCombination(name []byte) []byte {
	for _, value := range v {
		name = append(append(name, value...), separator...)
	}
	// So a further dimension leaves the names of older combinations as they are.
	return bytes.TrimRight(name, separator)
}

// ValuesOf is the reverse of AppendCombination.
func ValuesOf(combination string) (v Values) {
	for d := range v {
		v[d], combination, _ = strings.Cut(combination, separator)
	}
	return v
}

// Shown returns a value as reports name it, also if the click has none.
func (v *Values) Shown(d Dimension) string { return cmp.Or(v[d], breakdowns[d].Absent) }

// ShownIn is Shown for a combination, of which it reads no more than it must.
func ShownIn(combination string, d Dimension) string {
	var value string
	for range d + 1 {
		value, combination, _ = strings.Cut(combination, separator)
	}
	return cmp.Or(value, breakdowns[d].Absent)
}

// ClicksIn returns the sum of one dimension's shares.
func (t Tally) ClicksIn(d Dimension) (clicks int64) {
	for _, s := range t.Of(d) {
		clicks += s.Clicks
	}
	return clicks
}

// trimCombinations keeps the largest combinations, and counts the clicks of the rest in each dimension.
func (t Tally) trimCombinations(limit int) Tally {
	if len(t.Of(Combinations)) <= limit {
		return t
	}
	combinations := slices.SortedFunc(slices.Values(t.Of(Combinations)), LargestFirst)
	shares := slices.DeleteFunc(slices.Clone(t.Shares), func(s Share) bool { return s.Dimension == Combinations })
	shares = append(shares, combinations[:limit]...)
	for _, rare := range combinations[limit:] {
		for d, value := range ValuesOf(rare.Name) {
			if value != "" {
				shares = append(shares, Share{Dimension(d), value, rare.Clicks})
			}
		}
	}
	t.Shares = sorted(shares)
	return t
}

// sorted puts shares in order, and adds up those of the same value.
func sorted(shares []Share) []Share {
	slices.SortFunc(shares, Compare)
	merged := shares[:0]
	for _, s := range shares {
		if last := len(merged) - 1; last >= 0 && Compare(merged[last], s) == 0 {
			merged[last].Clicks += s.Clicks
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}
