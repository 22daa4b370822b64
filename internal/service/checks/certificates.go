package checks

import (
	"context"
	"crypto/x509"
	"slices"
	"strings"
	"time"

	"duan/internal/service/accounts"
)

// A certificate is about to expire in the last sixth of its life, or its last maxNotice if that is shorter.
// Renewals begin in the last third, so they have then been failing for a while.
const maxNotice = 14 * day

func (s *Service) checkCertificates(ctx context.Context, admin accounts.Actor) Check {
	for cursor := ""; ; {
		page, err := s.config.Automatic.List(ctx, admin, cursor, pageSize)
		if err != nil {
			return failed(noteNeedsStore.New())
		}
		for _, status := range page.Certificates {
			if status.Error != "" {
				return failed(noteCertificateRefused.New(status.Host, status.Error))
			}
		}
		if page.Next == "" {
			break
		}
		cursor = page.Next
	}
	for _, c := range s.config.Served() {
		notice := min(c.NotAfter.Sub(c.NotBefore)/6, maxNotice)
		if c.NotAfter.Sub(s.config.Now()) < notice {
			return failed(noteCertificateEnds.New(strings.Join(c.DNSNames, ", "), minute(c.NotAfter)))
		}
	}
	if expiry := s.FirstExpiry(); !expiry.IsZero() {
		return passed(noteCertificatesFine.New(minute(expiry)))
	}
	return passed(noteNoCertificates.New())
}

// FirstExpiry returns when the first of the certificates in use expires, or zero if there are none.
func (s *Service) FirstExpiry() time.Time {
	served := s.config.Served()
	if len(served) == 0 {
		return time.Time{}
	}
	return slices.MinFunc(served, func(a, b *x509.Certificate) int { return a.NotAfter.Compare(b.NotAfter) }).NotAfter
}
