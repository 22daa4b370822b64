package certificates

import (
	"context"
	"crypto/x509"
	"errors"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3/acme"
	"go.uber.org/zap"
	"go.uber.org/zap/zaptest/observer"

	"duan/internal/lib/retryafter"
)

// How long to wait between requests for a certificate's renewal information (ARI, RFC 9773).
const (
	shortestARIWait = time.Minute
	defaultARIWait  = 6 * time.Hour
	longestARIWait  = 24 * time.Hour
)

// issuer is certmagic's, with the waits that an authority asks for.
type issuer struct {
	*certmagic.ACMEIssuer
	magic    *certmagic.Config
	template certmagic.ACMEIssuer
	now      func() time.Time

	mu sync.Mutex
	// ariBackoffs has the certificates, by hash, whose last request for ARI failed.
	ariBackoffs map[string]backoff
}

type backoff struct {
	wait  time.Duration
	until time.Time
}

func newIssuer(magic *certmagic.Config, now func() time.Time, template certmagic.ACMEIssuer) *issuer {
	return &issuer{
		ACMEIssuer:  certmagic.NewACMEIssuer(magic, template),
		magic:       magic,
		template:    template,
		now:         now,
		ariBackoffs: make(map[string]backoff),
	}
}

// PreCheck never asks for an email address at the terminal.
func (i *issuer) PreCheck(ctx context.Context, names []string, _ bool) error {
	return i.ACMEIssuer.PreCheck(ctx, names, false)
}

// orderError is a failed order, and how long the authority asked to be left alone.
type orderError struct {
	error
	retryAfter time.Duration
}

func (e orderError) Unwrap() error { return e.error }

// Issue orders a certificate. certmagic shows an answer's headers only in its debug log,
// so each order has an issuer of its own, whose log is kept.
func (i *issuer) Issue(ctx context.Context, csr *x509.CertificateRequest) (*certmagic.IssuedCertificate, error) {
	core, log := observer.New(zap.DebugLevel)
	template := i.template
	template.Logger = zap.New(core)
	single := certmagic.NewACMEIssuer(i.magic, template)
	if err := single.PreCheck(ctx, csr.DNSNames, false); err != nil {
		return nil, err
	}
	certificate, err := single.Issue(ctx, csr)
	if err == nil {
		return certificate, nil
	}
	failed := orderError{error: err}
	for _, entry := range log.All() {
		fields := entry.ContextMap()
		status, _ := fields["status_code"].(int64)
		if header, ok := fields["response_headers"].(http.Header); ok && status >= http.StatusBadRequest {
			failed.retryAfter = max(failed.retryAfter, retryafter.Parse(header, i.now()))
		}
	}
	return nil, failed
}

var errARINotDue = errors.New("the last request for renewal information failed, and the next is not due")

// GetRenewalInfo is called at every check for renewals, until it returns a later RetryAfter.
func (i *issuer) GetRenewalInfo(ctx context.Context, certificate certmagic.Certificate) (acme.RenewalInfo, error) {
	i.mu.Lock()
	last := i.ariBackoffs[certificate.Hash()]
	i.mu.Unlock()
	if i.now().Before(last.until) {
		return acme.RenewalInfo{}, errARINotDue
	}
	info, err := i.ACMEIssuer.GetRenewalInfo(ctx, certificate)
	now := i.now()

	i.mu.Lock()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.ariBackoffs, func(_ string, b backoff) bool { return now.Sub(b.until) > longestARIWait })
	if err != nil {
		wait := min(max(2*last.wait, shortestARIWait), defaultARIWait)
		i.ariBackoffs[certificate.Hash()] = backoff{wait: wait, until: now.Add(wait)}
		return info, err
	}
	delete(i.ariBackoffs, certificate.Hash())
	wait := defaultARIWait
	if info.RetryAfter != nil {
		wait = min(max(info.RetryAfter.Sub(now), shortestARIWait), longestARIWait)
	}
	info.RetryAfter = new(now.Add(wait))
	return info, nil
}
