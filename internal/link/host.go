package link

import (
	"net/netip"
	"strconv"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/idna"
)

// The limits of DNS.
const (
	maxHost  = 253
	maxLabel = 63
)

// hostProfile reads names as browsers do. idna.Lookup would refuse underscores
// and labels such as "r3---sn", which real sites have.
var hostProfile = idna.New(
	idna.MapForLookup(),
	idna.BidiRule(),
	idna.Transitional(false),
	idna.StrictDomainName(false),
	idna.CheckHyphens(false),
)

// CleanHost returns a host without a port in lower case and punycode. It takes
// a name, which keeps a final dot, an IPv4 address in any form that browsers
// read, which is not rewritten, or an IPv6 address in brackets.
func CleanHost(host string) (string, error) {
	if host == "" {
		return "", errHostEmpty.New().In("longURL")
	}
	clean, ok := lowerHost(host)
	if !ok || !isIPv6(clean) && !isName(clean) {
		return "", errBadHost.New(host).In("longURL")
	}
	return clean, nil
}

func lowerHost(host string) (lower string, ok bool) {
	if isASCII(host) {
		return strings.ToLower(host), true
	}
	// Punycode takes quadratic time, so what cannot fit is not converted.
	if len(host) > maxHost*utf8.UTFMax || !utf8.ValidString(host) {
		return "", false
	}
	lower, err := hostProfile.ToASCII(host)
	return lower, err == nil
}

func isIPv6(host string) bool {
	if !strings.HasPrefix(host, "[") || !strings.HasSuffix(host, "]") {
		return false
	}
	addr, err := netip.ParseAddr(host[1 : len(host)-1])
	return err == nil && addr.Is6() && addr.Zone() == ""
}

// isName checks a lower-case name. Browsers take one that ends in a number for
// an IPv4 address, so it has to be one.
func isName(host string) bool {
	host = strings.TrimSuffix(host, ".")
	if len(host) > maxHost {
		return false
	}
	var last string
	for last = range strings.SplitSeq(host, ".") {
		if !isLabel(last) {
			return false
		}
	}
	return !isNumber(last) || isIPv4(host)
}

func isLabel(label string) bool {
	for i := range len(label) {
		if c := label[i]; !isLetter(c) && !isDigit(c) && c != '-' && c != '_' {
			return false
		}
	}
	return label != "" && len(label) <= maxLabel
}

func isNumber(label string) bool {
	if digits, hex := strings.CutPrefix(label, "0x"); hex {
		return strings.Trim(digits, "0123456789abcdef") == ""
	}
	return strings.Trim(label, "0123456789") == ""
}

// isIPv4 follows the WHATWG URL standard: up to four numbers in decimal, octal
// or hex, of which the last fills the bytes that are left.
func isIPv4(host string) bool {
	for left := 32; left > 0; left -= 8 {
		part, rest, more := strings.Cut(host, ".")
		if !more {
			return fitsBits(part, left)
		}
		if !fitsBits(part, 8) {
			return false
		}
		host = rest
	}
	return false
}

func fitsBits(number string, bits int) bool {
	base := 10
	if digits, hex := strings.CutPrefix(number, "0x"); hex {
		number, base = "0"+digits, 16
	} else if strings.HasPrefix(number, "0") {
		base = 8
	}
	_, err := strconv.ParseUint(number, base, bits)
	return err == nil
}
