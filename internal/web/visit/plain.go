package visit

import (
	"encoding/binary"
	"net/textproto"
	"strings"
	"unsafe"

	"golang.org/x/net/http/httpguts"

	"duan/internal/service/visits"
)

// plain is a GET of HTTP/1.1 with no body, in the one form that leaves no doubt
// about how net/http would read it. Its text points into the bytes that it was read from.
type plain struct {
	visits.Visit
	cookie     string
	wantsClose bool
}

// read reports whether head is a plain request.
func (p *plain) read(head []byte, placeHeaders visits.PlaceHeaders) bool {
	text := unsafe.String(unsafe.SliceData(head), len(head))
	line, text, ok := cutLine(text)
	if !ok || !p.readLine(line) {
		return false
	}
	var seen seenHeaders
	for {
		line, text, ok = cutLine(text)
		if line == "" {
			return ok && text == "" && seen.host && httpguts.ValidHostHeader(p.Host)
		}
		name, value, found := strings.Cut(line, ":")
		if !found || !httpguts.ValidHeaderFieldName(name) || !isFieldValue(value) {
			return false
		}
		value = textproto.TrimString(value)
		if !p.readHeader(name, value, &seen) {
			return false
		}
		if is(name, placeHeaders.Country) {
			p.Country = value
		}
		if is(name, placeHeaders.Region) {
			p.Region = value
		}
	}
}

// cutLine returns the text before and after the first line end, if that is CR LF.
func cutLine(text string) (line, rest string, ok bool) {
	end := strings.IndexByte(text, '\n')
	if end < 1 || text[end-1] != '\r' {
		return "", "", false
	}
	return text[:end-1], text[end+1:], true
}

func (p *plain) readLine(line string) bool {
	target, isGet := strings.CutPrefix(line, "GET ")
	target, isCurrent := strings.CutSuffix(target, " HTTP/1.1")
	if !isGet || !isCurrent || !strings.HasPrefix(target, "/") {
		return false
	}
	for i := range len(target) {
		if target[i] <= ' ' || target[i] >= 0x7f {
			return false
		}
	}
	p.Method = "GET"
	p.Path, p.Query = splitTarget(target)
	return true
}

// isFieldValue is httpguts.ValidHeaderFieldValue, eight bytes at a time while they
// are printable ASCII. Values are most of a request.
func isFieldValue(value string) bool {
	const ones, highBits = 0x0101010101010101, 0x8080808080808080
	for len(value) >= 8 {
		word := binary.LittleEndian.Uint64([]byte(value[:8]))
		// A byte's high bit comes on if it is below a space, or above a tilde.
		if ((word-ones*' ')|(word+ones)|word)&highBits != 0 {
			break
		}
		value = value[8:]
	}
	return httpguts.ValidHeaderFieldValue(value)
}

// seenHeaders is those of which a plain request has at most one.
type seenHeaders struct {
	host, cookie, forwardedFor bool
}

func is(name, want string) bool { return len(name) == len(want) && strings.EqualFold(name, want) }

// readHeader returns false for a header that makes a request other than plain.
func (p *plain) readHeader(name, value string, seen *seenHeaders) bool {
	switch {
	case is(name, "Host"):
		p.Host = value
		return isFirst(&seen.host)
	case is(name, "User-Agent"):
		p.UserAgent = value
	case is(name, "Referer"):
		p.Referrer = value
	case is(name, "Accept"):
		p.Accept = value
	case is(name, "Accept-Language"):
		p.AcceptLanguage = value
	case is(name, "Cookie"):
		p.cookie = value
		return isFirst(&seen.cookie)
	case is(name, "X-Forwarded-For"):
		if !isFirst(&seen.forwardedFor) {
			value = p.ForwardedFor + "," + value
		}
		p.ForwardedFor = value
	case is(name, "X-Real-IP"):
		p.RealIP = value
	case is(name, "Connection"):
		p.wantsClose = p.wantsClose || is(value, "close")
		return is(value, "close") || is(value, "keep-alive")
	case is(name, "Sec-Purpose"), is(name, "Purpose"), is(name, "X-Purpose"), is(name, "X-Moz"):
		p.Purpose = max(p.Purpose, purpose(value))
	case is(name, "Content-Length"), is(name, "Transfer-Encoding"), is(name, "Trailer"), is(name, "Expect"):
		return false
	}
	return true
}

// isFirst marks a header as seen, and reports whether that is the first time.
func isFirst(seen *bool) bool {
	first := !*seen
	*seen = true
	return first
}
