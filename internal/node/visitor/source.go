package visitor

import (
	"net/url"
	"strings"
	"unicode"
)

// Direct is the source of a visit that reveals none.
const Direct = "direct"

// maxValue is the most bytes that are kept of a text which the visitor chooses.
const maxValue = 100

func referrerHost(referrer string) string {
	_, host, _ := strings.Cut(referrer, "://")
	for i := range len(host) {
		switch c := host[i]; {
		case c == '/' || c == '?' || c == '#':
			return lowerHost(host[:i])
		case c <= ' ' || c > '~':
			return ""
		}
	}
	return lowerHost(host)
}

// lowerHost drops the user and port, and returns "" for what cannot be a host.
func lowerHost(authority string) string {
	host := authority[strings.LastIndexByte(authority, '@')+1:]
	if colon := strings.LastIndexByte(host, ':'); colon >= 0 && !strings.HasSuffix(host, "]") {
		host = host[:colon]
	}
	if len(host) > maxValue || strings.ContainsFunc(host, outsideHosts) {
		return ""
	}
	return strings.ToLower(strings.TrimSuffix(host, "."))
}

func outsideHosts(r rune) bool {
	letter := 'a' <= r|0x20 && r|0x20 <= 'z'
	return !letter && r != '.' && r != '-' && (r < '0' || r > ':') && r != '_' && r != '[' && r != ']'
}

func utmSource(query string) string {
	for pair := range strings.SplitSeq(query, "&") {
		value, found := strings.CutPrefix(pair, "utm_source=")
		if !found {
			continue
		}
		if decoded, err := url.QueryUnescape(value); err == nil {
			value = decoded
		}
		return cleanValue(value)
	}
	return ""
}

func cleanValue(text string) string {
	text = strings.ToValidUTF8(text[:min(len(text), maxValue)], "")
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return -1
		}
		return r
	}, text))
}
