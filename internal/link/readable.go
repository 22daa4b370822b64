package link

import (
	"net/url"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

var escapedRun = regexp.MustCompile(`(%[0-9A-Fa-f]{2})+`)

// Unescape decodes percent-encoding, and leaves any other "%" as it is.
func Unescape(text string) string {
	if decoded, err := url.PathUnescape(text); err == nil {
		return decoded
	}
	return escapedRun.ReplaceAllStringFunc(text, func(run string) string {
		decoded, _ := url.PathUnescape(run) // it holds only whole escapes
		return decoded
	})
}

// Decoded returns a cleaned URL as it may have been typed: without punycode or
// percent-encoding. It is for searching, and is not safe to show or follow.
func Decoded(clean string) string {
	if host := SplitURL(clean).Host; strings.Contains(host, "xn--") {
		if name, err := idna.ToUnicode(host); err == nil {
			clean = strings.Replace(clean, host, name, 1)
		}
	}
	return Unescape(clean)
}

// Display returns a cleaned URL as a browser's address bar shows it. Whatever
// could pass for something else stays encoded: a host that may imitate another,
// and spaces, invisible characters and ASCII in the rest.
func Display(clean string) string {
	if host := SplitURL(clean).Host; strings.Contains(host, "xn--") {
		if name, err := idna.Display.ToUnicode(host); err == nil && !mayImitate(name) {
			clean = strings.Replace(clean, host, name, 1)
		}
	}
	return escapedCharacter.ReplaceAllStringFunc(clean, func(escapes string) string {
		text := Unescape(escapes)
		r, size := utf8.DecodeRuneInString(text)
		if r == utf8.RuneError || size != len(text) || !isPlainlyVisible(r) {
			return escapes
		}
		return text
	})
}

// DisplayHost is Display for a host, with or without a path after it.
func DisplayHost(host string) string { return strings.TrimPrefix(Display("https://"+host), "https://") }

// escapedCharacter matches the escapes of one character outside ASCII.
var escapedCharacter = regexp.MustCompile(`(?i)%[C-F][0-9A-F](%[89AB][0-9A-F]){1,3}`)

func isPlainlyVisible(r rune) bool {
	return unicode.IsPrint(r) && !unicode.In(r, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

const (
	// accented are the Latin letters whose marks are easy to see.
	accented = "àáâãäåæçèéêëñòóôõöøùúûüß"
	// strokes are the East Asian characters that look like - / l and the like.
	strokes = "一ー丨丿ノ乀丶ヽ〇ソンゝ二ニ十卜ト工エ丅丫"
)

// mayImitate reports whether a host in Unicode could be taken for another. It is
// stricter than browsers, which also have lists of the sites that are imitated.
func mayImitate(host string) bool {
	for label := range strings.SplitSeq(host, ".") {
		hasLatin := strings.ContainsFunc(label, func(r rune) bool { return unicode.Is(unicode.Latin, r) })
		for _, r := range label {
			eastAsian := r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul)
			if r >= utf8.RuneSelf && !eastAsian && !strings.ContainsRune(accented, r) {
				return true
			}
			if hasLatin && strings.ContainsRune(strokes, r) {
				return true
			}
		}
	}
	return false
}
