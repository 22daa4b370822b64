package visit

import (
	"context"
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"duan/internal/service/visits"
	"duan/internal/web/brand"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
	"duan/internal/web/port"
)

// Service is what answers visits: a visits.Service, but for tests.
type Service interface {
	Serve(ctx context.Context, v *visits.Visit) visits.Answer
	PlaceHeaders() visits.PlaceHeaders
}

// Handler serves visits, both as an http.Handler and as a port.Shortcut.
type Handler struct {
	// Brand is on every page. Set it before the first visit.
	Brand brand.Brand

	visits       Service
	placeHeaders visits.PlaceHeaders
	isVisit      func(path string) bool
}

// NewHandler returns a handler. isVisit says which decoded paths are the Shortcut's.
func NewHandler(service Service, isVisit func(path string) bool) *Handler {
	return &Handler{visits: service, placeHeaders: service.PlaceHeaders(), isVisit: isVisit}
}

// lastValue returns a header's last value, since a proxy adds its own after the visitor's.
func lastValue(header http.Header, name string) string {
	if values := header[name]; len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

func languageOf(header http.Header) i18n.Language {
	var chosen string
	if cookie, err := (&http.Request{Header: header}).Cookie(i18n.Cookie); err == nil {
		chosen = cookie.Value
	}
	return i18n.Choose(chosen, lastValue(header, "Accept-Language"))
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	visit := visits.Visit{
		Method:    r.Method,
		Host:      r.Host,
		UserAgent: lastValue(r.Header, "User-Agent"),
		Referrer:  lastValue(r.Header, "Referer"),
		Country:   lastValue(r.Header, h.placeHeaders.Country),
		Region:    lastValue(r.Header, h.placeHeaders.Region),
		Accept:    lastValue(r.Header, "Accept"),
	}
	visit.AcceptLanguage = lastValue(r.Header, "Accept-Language")
	visit.Peer, visit.ForwardedFor = httpx.Origin(r)
	visit.RealIP = lastValue(r.Header, "X-Real-Ip")
	visit.Path, visit.Query = splitTarget(r.RequestURI)
	for _, name := range [...]string{"Sec-Purpose", "Purpose", "X-Purpose", "X-Moz"} {
		for _, value := range r.Header[name] {
			visit.Purpose = max(visit.Purpose, purpose(value))
		}
	}
	if r.Method == http.MethodPost {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(port.HeadTimeout))
		form, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxForm))
		if visit.Form = string(form); err != nil {
			status := http.StatusRequestTimeout
			if _, long := errors.AsType[*http.MaxBytesError](err); long {
				status = http.StatusRequestEntityTooLarge
			}
			http.Error(w, http.StatusText(status), status)
			return
		}
	}

	answer := h.visits.Serve(r.Context(), &visit)
	out := w.Header()
	values := [...]string{answer.CacheControl(), answer.Location}
	out["Cache-Control"] = values[0:1:1]
	if answer.Location != "" {
		out["Location"] = values[1:2:2]
		w.WriteHeader(answer.Status)
		return
	}
	body := h.render(&answer, languageOf(r.Header), out.Set)
	out.Set("Content-Length", strconv.Itoa(len(body)))
	w.WriteHeader(answer.Status)
	_, _ = w.Write(body)
}

// splitTarget returns the path and query of a request line's target, which a
// proxy may send as a whole URL. Nothing is decoded or cleaned.
func splitTarget(target string) (path, query string) {
	path, query, _ = strings.Cut(target, "?")
	if !strings.HasPrefix(path, "/") {
		_, authority, _ := strings.Cut(path, "://")
		_, rest, _ := strings.Cut(authority, "/")
		path = "/" + rest
	}
	return path, query
}

// purpose reads any of the headers by which browsers mark a fetch that nobody
// has clicked for.
func purpose(header string) visits.Purpose {
	switch {
	case header == "":
		return visits.Click
	case strings.Contains(header, "prefetch"):
		return visits.Prefetch
	case strings.Contains(header, "preview"):
		return visits.Thumbnail
	}
	return visits.Click
}
