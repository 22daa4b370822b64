package visit

import (
	"errors"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"duan/internal/service/visits"
	"duan/internal/web/httpx"
	"duan/internal/web/i18n"
)

// Handler serves visits with net/http.
type Handler struct {
	Visits *visits.Service
}

func (h Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	header := func(name string) string {
		if values := r.Header[name]; len(values) > 0 {
			return values[len(values)-1] // a proxy adds its own after the visitor's
		}
		return ""
	}
	visit := visits.Visit{Method: r.Method, Host: r.Host, UserAgent: header("User-Agent"), Referrer: header("Referer")}
	visit.Peer, visit.ForwardedFor = httpx.Origin(r)
	visit.Country = header(h.Visits.CountryHeader())
	visit.Path, visit.Query = splitTarget(r.RequestURI)
	visit.Purpose = max(purpose(header("Sec-Purpose")), purpose(header("Purpose")),
		purpose(header("X-Purpose")), purpose(header("X-Moz")))
	if r.Method == http.MethodPost {
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(ReadTimeout))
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

	answer := h.Visits.Serve(r.Context(), &visit)
	out := w.Header()
	values := [...]string{answer.CacheControl(), answer.Location}
	out["Cache-Control"] = values[0:1:1]
	if answer.Location != "" {
		out["Location"] = values[1:2:2]
		w.WriteHeader(answer.Status)
		return
	}
	var chosen string
	if cookie, err := r.Cookie(i18n.Cookie); err == nil {
		chosen = cookie.Value
	}
	body := render(&answer, i18n.Choose(chosen, header("Accept-Language")), out.Set)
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
