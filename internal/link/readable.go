package link

import (
	"net/url"
	"regexp"
	"strings"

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
