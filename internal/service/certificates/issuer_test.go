package certificates

import (
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/caddyserver/certmagic"

	"duan/internal/store/sqlstore"
)

const host = "s.example.com"

// fixture is a service with a clock that the test moves. Its authority is a stand-in on
// loopback, which fails every validation, and leaves orders and ARI to a handler if there is one.
type fixture struct {
	*Service
	clock time.Time
	// handled counts that handler's requests.
	handled atomic.Int64
}

func newFixture(t *testing.T, handler http.HandlerFunc) *fixture {
	f := &fixture{clock: time.Now()}
	var validated atomic.Bool
	authority := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Replay-Nonce", "nonce")
		w.Header().Set("Location", "https://"+r.Host+r.URL.Path)
		answer := func(body string) { fmt.Fprint(w, strings.ReplaceAll(body, "~", "https://"+r.Host)) }
		switch path := r.URL.Path; {
		case path == "/directory":
			answer(`{"newNonce":"~/nonce","newAccount":"~/account","newOrder":"~/order","renewalInfo":"~/ari"}`)
		case handler != nil && (path == "/order" || strings.HasPrefix(path, "/ari")):
			f.handled.Add(1)
			handler(w, r)
		case path == "/order":
			validated.Store(false)
			answer(`{"status":"pending","authorizations":["~/authorization"]}`)
		case path == "/authorization":
			status := map[bool]string{false: "pending", true: "invalid"}[validated.Load()]
			answer(`{"status":"` + status + `","identifier":{"type":"dns","value":"` + host + `"},"challenges":[
				{"type":"http-01","url":"~/challenge","token":"t","error":{"type":"urn:ietf:params:acme:error:connection"}}]}`)
		default:
			validated.Store(path == "/challenge")
			answer(`{"status":"valid"}`)
		}
	}))
	t.Cleanup(authority.Close)
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	roots := x509.NewCertPool()
	roots.AddCert(authority.Certificate())
	open := authority.Listener.Addr().(*net.TCPAddr)
	f.Service = New(Config{
		Records: db, Directory: authority.URL + "/directory", Email: "it@example.com", Roots: roots, HTTP: open, HTTPS: open,
		Log: slog.New(slog.DiscardHandler), Now: func() time.Time { return f.clock },
	})
	t.Cleanup(f.Close)
	f.clock = f.clock.Add(time.Second)
	return f
}

// failOrder orders a certificate, and returns the pause that follows.
func (f *fixture) failOrder(t *testing.T) time.Duration {
	f.order(t.Context(), host)
	last, err := f.failures.load(t.Context(), host)
	if err != nil {
		t.Fatal(err)
	}
	return last.Retry.Sub(f.clock)
}

func TestADomainThatDoesNotPointHereIsTriedAtMostTwiceAnHour(t *testing.T) {
	f := newFixture(t, nil)
	for _, want := range []time.Duration{2 * time.Minute, time.Hour, 2 * time.Hour} {
		if got := f.failOrder(t); got != want {
			t.Fatalf("the pause is %v, want %v", got, want)
		}
		f.clock = f.clock.Add(want)
	}
}

func TestRetryAfterHoldsThroughARestart(t *testing.T) {
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.Header().Set("Retry-After", "122400")
		w.WriteHeader(http.StatusTooManyRequests)
		fmt.Fprint(w, `{"type":"urn:ietf:params:acme:error:rateLimited"}`)
	})
	if got := f.failOrder(t); got != 34*time.Hour {
		t.Errorf("the pause is %v, want 34 hours", got)
	}
	f.clock = f.clock.Add(33 * time.Hour)
	f.failures.started = f.clock
	if err := f.failures.checkDue(t.Context(), host); !errors.Is(err, errPausing) {
		t.Errorf("after a restart, the check gives %v", err)
	}
}

func TestRenewalInformationIsAskedForSeldom(t *testing.T) {
	var certificate certmagic.Certificate
	certificate.Leaf = &x509.Certificate{SerialNumber: big.NewInt(1), AuthorityKeyId: []byte{1}}
	f := newFixture(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"suggestedWindow":{"start":"2100-01-01T00:00:00Z","end":"2100-01-02T00:00:00Z"}}`)
	})
	info, err := f.issuer.GetRenewalInfo(t.Context(), certificate)
	if err != nil || info.NeedsRefresh() {
		t.Errorf("an answer with no Retry-After gives %+v, %v", info, err)
	}

	f = newFixture(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) })
	for range shortestARIWait / renewalCheck {
		if _, err := f.issuer.GetRenewalInfo(t.Context(), certificate); err == nil {
			t.Fatal("503 gave no error")
		}
		f.clock = f.clock.Add(renewalCheck)
	}
	// The library makes three requests for one try.
	if got := f.handled.Load(); got != 3 {
		t.Errorf("a minute of 503 had %d requests, want 3", got)
	}
}
