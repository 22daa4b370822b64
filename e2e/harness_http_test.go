package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// endpoint is one port of a running server.
type endpoint struct {
	// A bare transport never follows a redirect, and never uses a proxy.
	transport *http.Transport
	address   string
}

// newTransport returns a transport whose connections end with the test.
func newTransport(t testing.TB) *http.Transport {
	transport := &http.Transport{MaxIdleConnsPerHost: 64, ResponseHeaderTimeout: patience, DisableCompression: true}
	t.Cleanup(transport.CloseIdleConnections)
	return transport
}

type request struct {
	method string
	// target is the path and query, sent exactly as written.
	target string
	header http.Header
	body   string
}

type response struct {
	status int
	header http.Header
	body   string
}

func (r response) String() string {
	return fmt.Sprintf("%d (Location %.200q) %.300s", r.status, r.header.Get("Location"), r.body)
}

var errUnreachable = errors.New("no answer")

// isUnreachable reports whether a request may or may not have been carried out.
func isUnreachable(err error) bool { return errors.Is(err, errUnreachable) }

func (e endpoint) send(r request) (response, error) {
	req, err := http.NewRequest(r.method, e.address, strings.NewReader(r.body))
	if err != nil {
		return response{}, err
	}
	req.URL.Opaque, req.URL.RawQuery, req.URL.ForceQuery = strings.Cut(r.target, "?")
	for name, values := range r.header {
		req.Header[name] = values
	}
	resp, err := e.transport.RoundTrip(req)
	if err != nil {
		return response{}, fmt.Errorf("%w to %s %.100s: %w", errUnreachable, r.method, r.target, err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		return response{}, fmt.Errorf("%w in full to %s %.100s: %w", errUnreachable, r.method, r.target, err)
	}
	return response{resp.StatusCode, resp.Header, string(body)}, nil
}

const (
	browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"
	crawler = "facebookexternalhit/1.1"
)

// visitor opens short links on one listener. Its paths leave out the base path
// and the slash after it.
type visitor struct {
	endpoint
	t        testing.TB
	basePath string
	agent    string
}

func (v visitor) as(agent string) visitor {
	v.agent = agent
	return v
}

// alone returns a visitor with a connection of its own, for a test that counts
// answers while the server stops. A transport offers a connection for reuse just
// before it hands over a redirect, and drops that answer if another user of the
// transport closes the connection in between.
func (v visitor) alone() visitor {
	v.transport = newTransport(v.t)
	return v
}

func (v visitor) request(method, path string) request {
	header := http.Header{"User-Agent": {v.agent}, "Accept": {"text/html"}}
	return request{method: method, target: v.basePath + "/" + path, header: header}
}

func (v visitor) do(r request) response {
	v.t.Helper()
	resp, err := v.send(r)
	must(v.t, err)
	return resp
}

// get fails unless a visit to path has the given status.
func (v visitor) get(path string, status int) response {
	v.t.Helper()
	resp := v.do(v.request(http.MethodGet, path))
	if resp.status != status {
		v.t.Fatalf("%s/%.100s gave %v, want %d", v.address, path, resp, status)
	}
	return resp
}

// reaches returns an error unless a visit to path gets a 302 to location.
func (v visitor) reaches(path, location string) error {
	resp, err := v.send(v.request(http.MethodGet, path))
	if err == nil && (resp.status != http.StatusFound || resp.header.Get("Location") != location) {
		err = fmt.Errorf("%s/%.300s gave %v, want 302 to %.200q", v.address, path, resp, location)
	}
	return err
}

// follows returns an error unless the link redirects to its destination.
func (v visitor) follows(l link) error { return v.reaches(escape(l.Code), l.LongURL) }

// wantRedirect visits path once on each listener.
func (s *server) wantRedirect(path, location string) {
	s.t.Helper()
	for _, v := range s.listeners() {
		if err := v.reaches(path, location); err != nil {
			s.t.Error(err)
		}
	}
}

// wantStatus visits path once on each listener.
func (s *server) wantStatus(path string, status int) {
	s.t.Helper()
	for _, v := range s.listeners() {
		v.get(path, status)
	}
}

// escape writes a code as a browser does in a path.
func escape(code string) string { return strings.ReplaceAll(url.PathEscape(code), "%2F", "/") }

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %.500q", err, text)
	}
	return value
}

// decodeLines reads JSON Lines.
func decodeLines[T any](t testing.TB, text string) (values []T) {
	t.Helper()
	for line := range strings.Lines(text) {
		values = append(values, decode[T](t, line))
	}
	return values
}
