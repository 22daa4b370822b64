package link

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// byteSet answers by table, because every byte of every URL is looked up.
type byteSet [256]bool

func bytesWhere(member func(c byte) bool) *byteSet {
	var set byteSet
	for c := range set {
		set[c] = member(byte(c))
	}
	return &set
}

// The bytes that are not percent-encoded, in each place.
var (
	keptInURL   = bytesWhere(func(c byte) bool { return '!' <= c && c <= '~' })
	keptInQuery = bytesWhere(func(c byte) bool { return keptInURL[c] && c != '#' })
	keptInCode  = bytesWhere(func(c byte) bool {
		return isLetter(c) || isDigit(c) || strings.IndexByte(aliasSigns, c) >= 0
	})
)

// percentEncode returns text itself when all of its bytes are kept.
func percentEncode(text string, kept *byteSet) string {
	const hex = "0123456789ABCDEF"
	escapes := 0
	for i := range len(text) {
		if !kept[text[i]] {
			escapes++
		}
	}
	if escapes == 0 {
		return text
	}
	var out strings.Builder
	out.Grow(len(text) + 2*escapes)
	for i := range len(text) {
		if c := text[i]; kept[c] {
			out.WriteByte(c)
		} else {
			out.Write([]byte{'%', hex[c>>4], hex[c&15]})
		}
	}
	return out.String()
}

func isLetter(c byte) bool { return 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isASCII(text string) bool {
	for i := range len(text) {
		if text[i] >= utf8.RuneSelf {
			return false
		}
	}
	return true
}

// isBlank reports whether r is a space or one of the zero-width characters that
// come along when text is copied.
func isBlank(r rune) bool {
	return unicode.IsSpace(r) || r >= utf8.RuneSelf && unicode.In(r, zeroWidth, unicode.Bidi_Control)
}

var zeroWidth = &unicode.RangeTable{R16: []unicode.Range16{
	{Lo: 0x180E, Hi: 0x180E, Stride: 1}, // Mongolian vowel separator
	{Lo: 0x200B, Hi: 0x200D, Stride: 1}, // space, non-joiner, joiner
	{Lo: 0x2060, Hi: 0x2064, Stride: 1}, // word joiner, invisible operators
	{Lo: 0xFEFF, Hi: 0xFEFF, Stride: 1}, // byte-order mark
}}

// emoji covers the pictographs, flag letters and skin tones, for which the
// standard library has no table. Blocks that are mostly emoji are taken whole,
// so that those of later Unicode versions are in it too.
var emoji = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00A9, Hi: 0x00AE, Stride: 5},
		{Lo: 0x203C, Hi: 0x2049, Stride: 13},
		{Lo: 0x2122, Hi: 0x2139, Stride: 23},
		{Lo: 0x2194, Hi: 0x2199, Stride: 1},
		{Lo: 0x21A9, Hi: 0x21AA, Stride: 1},
		{Lo: 0x231A, Hi: 0x231B, Stride: 1},
		{Lo: 0x2328, Hi: 0x2328, Stride: 1},
		{Lo: 0x23CF, Hi: 0x23CF, Stride: 1},
		{Lo: 0x23E9, Hi: 0x23F3, Stride: 1},
		{Lo: 0x23F8, Hi: 0x23FA, Stride: 1},
		{Lo: 0x24C2, Hi: 0x24C2, Stride: 1},
		{Lo: 0x25AA, Hi: 0x25AB, Stride: 1},
		{Lo: 0x25B6, Hi: 0x25C0, Stride: 10},
		{Lo: 0x25FB, Hi: 0x25FE, Stride: 1},
		{Lo: 0x2600, Hi: 0x2767, Stride: 1},
		{Lo: 0x2795, Hi: 0x2797, Stride: 1},
		{Lo: 0x27A1, Hi: 0x27BF, Stride: 15},
		{Lo: 0x2934, Hi: 0x2935, Stride: 1},
		{Lo: 0x2B05, Hi: 0x2B07, Stride: 1},
		{Lo: 0x2B1B, Hi: 0x2B1C, Stride: 1},
		{Lo: 0x2B50, Hi: 0x2B55, Stride: 5},
		{Lo: 0x3030, Hi: 0x303D, Stride: 13},
		{Lo: 0x3297, Hi: 0x3299, Stride: 2},
	},
	R32: []unicode.Range32{
		{Lo: 0x1F000, Hi: 0x1F0FF, Stride: 1},
		{Lo: 0x1F170, Hi: 0x1F64F, Stride: 1},
		{Lo: 0x1F680, Hi: 0x1F6FF, Stride: 1},
		{Lo: 0x1F7E0, Hi: 0x1F7FF, Stride: 1},
		{Lo: 0x1F90C, Hi: 0x1F9FF, Stride: 1},
		{Lo: 0x1FA70, Hi: 0x1FAFF, Stride: 1},
	},
	LatinOffset: 1,
}
