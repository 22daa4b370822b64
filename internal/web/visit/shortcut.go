package visit

import (
	"bytes"
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"

	"duan/internal/service/visits"
	"duan/internal/web/port"
)

// Takes implements port.Shortcut.
func (h *Handler) Takes(head []byte) bool { return h.read(head, new(plain)) }

// read reports whether head is a plain request for a visitor's path.
func (h *Handler) read(head []byte, request *plain) bool {
	if !request.read(head, h.placeHeaders) {
		return false
	}
	path, err := url.PathUnescape(request.Path)
	return err == nil && h.isVisit(path)
}

// Answer implements port.Shortcut. It gives the same answer as ServeHTTP.
func (h *Handler) Answer(e *port.Exchange) bool {
	request := plains.Get().(*plain)
	defer plains.Put(request)
	*request = plain{}
	if !h.read(e.Head, request) {
		return false
	}
	request.Peer = e.Peer
	e.Forwarded = e.Forwarded || request.ForwardedFor != "" || request.RealIP != ""
	e.Last = e.Last || request.wantsClose
	answer := h.visits.Serve(context.Background(), &request.Visit)

	out := append(e.Out, "HTTP/1.1 "...)
	out = strconv.AppendInt(out, int64(answer.Status), 10)
	out = append(append(append(out, ' '), http.StatusText(answer.Status)...), "\r\n"...)
	out = appendHeader(out, "Date", e.Date)
	out = appendHeader(out, "Cache-Control", answer.CacheControl())
	if e.Last {
		out = appendHeader(out, "Connection", "close")
	}
	if answer.Location != "" {
		// A destination has no control character, and neither has a plain request's query.
		out = appendHeader(out, "Location", answer.Location)
		e.Out = append(out, "Content-Length: 0\r\n\r\n"...)
		return true
	}
	e.Out = h.appendPage(out, answer, request)
	return true
}

// plains spares each visit an allocation.
var plains = sync.Pool{New: func() any { return new(plain) }}

func appendHeader(out []byte, name, value string) []byte {
	out = append(append(out, name...), ": "...)
	return append(append(out, value...), "\r\n"...)
}

func (h *Handler) appendPage(out []byte, answer visits.Answer, request *plain) []byte {
	// Choosing a language may keep the text that it is given.
	language := languageOf(http.Header{
		"Cookie":          {strings.Clone(request.cookie)},
		"Accept-Language": {strings.Clone(request.AcceptLanguage)},
	})
	header := make(http.Header)
	body := h.render(&answer, language, header.Set)
	header.Set("Content-Length", strconv.Itoa(len(body)))
	page := bytes.NewBuffer(out)
	_ = header.Write(page) // a Buffer takes everything
	page.WriteString("\r\n")
	page.Write(body)
	return page.Bytes()
}
