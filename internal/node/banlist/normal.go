package banlist

import (
	"net/netip"
	"strconv"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"duan/internal/link"
)

// split is link.SplitURL, but also finds what looks like a host in an app's link, since
// some apps open it as a web address.
func split(clean string) link.Parts {
	parts := link.SplitURL(clean)
	after, found := strings.CutPrefix(parts.Rest, "//")
	if parts.Host != "" || !found {
		return parts
	}
	end := strings.IndexAny(after+"/", `/?#\`)
	authority := after[strings.LastIndexByte(after[:end], '@')+1 : end]
	web, err := link.CleanURL("http://"+link.Unescape(authority), link.Schemes{"http"})
	if err != nil {
		return parts
	}
	named := link.SplitURL(web)
	parts.Host, parts.Port, parts.Rest = named.Host, named.Port, after[end:]
	return parts
}

// normalHost returns a clean host as a browser reads it: without a final dot,
// and an IP address in its one usual spelling.
func normalHost(host string) string {
	host = strings.TrimSuffix(host, ".")
	last := host[strings.LastIndexByte(host, '.')+1:]
	if last == "" || host[0] != '[' && (last[0] < '0' || last[0] > '9') {
		return host
	}
	if parsed, err := whatwg.Parse("http://" + host); err == nil {
		host = parsed.Hostname()
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil && address.Is4In6() {
		return address.Unmap().String()
	}
	return host
}

// normalURL returns the copy of a clean URL that prefixes are matched on: no
// scheme or default port, dot segments resolved, and needless escapes decoded.
// A URL without a host keeps its scheme.
func normalURL(clean string) string {
	parts := split(clean)
	if parts.Host == "" {
		return unescape(clean)
	}
	authority, rest := normalHost(parts.Host), parts.Rest
	if port := strings.TrimLeft(parts.Port, "0"); port != "" && port != "80" && port != "443" {
		authority += ":" + port
	}
	const origin = "http://host"
	if parsed, err := whatwg.Parse(origin + rest); err == nil {
		rest = strings.TrimPrefix(parsed.Href(false), origin)
	}
	return authority + unescape(rest)
}

// unescape decodes the escapes that change nothing about how a URL is split,
// and puts the others in capitals. A stray % is escaped, so that it cannot form
// a new escape with what is decoded after it.
func unescape(text string) string {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "%")
		if out.WriteString(before); !found {
			return out.String()
		}
		hex := after[:min(2, len(after))]
		switch b, err := strconv.ParseUint(hex, 16, 8); {
		case err != nil || len(hex) < 2:
			out.WriteString("%25")
			hex = ""
		case b > ' ' && b <= '~' && !strings.ContainsRune(`/?#%&=+\`, rune(b)):
			out.WriteByte(byte(b))
		default:
			out.WriteString("%" + strings.ToUpper(hex))
		}
		text = after[len(hex):]
	}
}
