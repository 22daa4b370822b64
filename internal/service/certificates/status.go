package certificates

import (
	"context"
	"crypto/x509"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/service/accounts"
)

const maxPage = 1000

// State says whether a domain can be reached by HTTPS.
type State string

// The states.
const (
	Valid    State = "valid"
	Expired  State = "expired"
	Ordering State = "ordering"
	Failed   State = "failed"
)

// Status is a domain's certificate, or why it has none.
type Status struct {
	Host      string    `json:"host"`
	State     State     `json:"state" enum:"valid,expired,ordering,failed"`
	Issuer    string    `json:"issuer,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero" required:"false"`
	Error     string    `json:"error,omitempty" doc:"Why the last order failed. A valid certificate has it if its renewal did."`
	RetryAt   time.Time `json:"retryAt,omitzero" required:"false" doc:"The earliest time of the next order, after an error."`
}

// Page is statuses: the base URL's, and then by host.
type Page struct {
	Certificates []Status `json:"certificates" nullable:"false"`
	Next         string   `json:"next,omitempty"`
}

// List returns a page of the domains' certificates, as this node serves them.
func (s *Service) List(ctx context.Context, actor accounts.Actor, cursor string, limit int) (Page, error) {
	if err := actor.MayAdminister(); err != nil {
		return Page{}, err
	}
	if limit < 1 || limit > maxPage {
		return Page{}, fault.BadLimit(maxPage)
	}
	page := Page{Certificates: []Status{}}
	if s == nil {
		return page, nil
	}
	hosts := s.hosts()
	if cursor != "" {
		last := slices.Index(hosts, cursor)
		if last < 0 {
			return Page{}, fault.BadCursor()
		}
		hosts = hosts[last+1:]
	}
	if len(hosts) > limit {
		hosts = hosts[:limit]
		page.Next = hosts[limit-1]
	}
	for _, host := range hosts {
		status, err := s.status(ctx, host)
		if err != nil {
			return Page{}, err
		}
		page.Certificates = append(page.Certificates, status)
	}
	return page, nil
}

func (s *Service) status(ctx context.Context, host string) (Status, error) {
	last, err := s.failures.load(ctx, host)
	status := Status{Host: host, State: Ordering, Error: last.Error, RetryAt: last.Retry}
	if last.Error != "" {
		status.State = Failed
	}
	if leaf := s.current(host); leaf != nil {
		status.State = Valid
		status.Issuer = leaf.Issuer.CommonName
		status.ExpiresAt = leaf.NotAfter
		if s.now().After(leaf.NotAfter) {
			status.State = Expired
		}
	}
	return status, err
}

// Served returns the certificates that this node serves. It needs no store.
func (s *Service) Served() []*x509.Certificate {
	var served []*x509.Certificate
	for _, host := range s.hosts() {
		if leaf := s.current(host); leaf != nil {
			served = append(served, leaf)
		}
	}
	return served
}
