package domains

import (
	"context"
	"fmt"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/audit"
	"duan/internal/service/accounts"
)

// DomainEdit changes where a domain leads. A field that is left out stays as it is.
type DomainEdit struct {
	HomeURL     link.Optional[string] `json:"homeURL,omitzero" doc:"Where / leads. null removes it."`
	NotFoundURL link.Optional[string] `json:"notFoundURL,omitzero" doc:"Where unknown codes lead. null removes it."`
}

// Landing returns a further domain's own addresses, from memory.
func (s *Service) Landing(domain string) link.Landing {
	if landings := s.landings.Load(); landings != nil {
		return (*landings)[domain]
	}
	return link.Landing{}
}

// EditDomain changes where a further domain's root and unknown codes lead.
func (s *Service) EditDomain(ctx context.Context, actor accounts.Actor, host string, edit DomainEdit) (Domain, error) {
	return s.ReviseDomain(ctx, actor, host, func(link.Landing) (DomainEdit, error) { return edit, nil })
}

// ReviseDomain is EditDomain for an edit that depends on what is stored. It may call revise more than once.
func (s *Service) ReviseDomain(
	ctx context.Context, actor accounts.Actor, host string, revise func(link.Landing) (DomainEdit, error),
) (Domain, error) {
	host, err := cleanDomain(actor, host)
	if err != nil {
		return Domain{}, err
	}
	var before, after Domain
	err = s.change(ctx, host, func(r *domainRecord) error {
		if r.CreatedAt.IsZero() || r.State == removed {
			return errNoSuchDomain.New(host)
		}
		before = r.domain(host)
		edit, err := revise(r.Landing)
		if err != nil {
			return err
		}
		r.Landing, err = s.apply(host, r.Landing, edit)
		after = r.domain(host)
		return err
	})
	if err != nil {
		return Domain{}, err
	}
	if after.Landing != before.Landing {
		s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "domain.edit", Target: host, Detail: describe(after.Landing)})
	}
	return after, nil
}

// apply checks the addresses that an edit sets, and returns the landing with them.
func (s *Service) apply(host string, landing link.Landing, edit DomainEdit) (_ link.Landing, err error) {
	if edit.HomeURL.Set {
		landing.HomeURL, err = s.clean(host, "homeURL", edit.HomeURL.Value, s.site.CleanHomeURL)
		if err != nil {
			return link.Landing{}, err
		}
	}
	if edit.NotFoundURL.Set {
		landing.NotFoundURL, err = s.clean(host, "notFoundURL", edit.NotFoundURL.Value, s.site.CleanLandingURL)
	}
	return landing, err
}

type cleaner func(domain, input string, allowed link.Schemes) (string, error)

func (s *Service) clean(host, field, input string, clean cleaner) (string, error) {
	if strings.TrimSpace(input) == "" {
		return "", nil
	}
	address, err := clean(host, input, s.schemes)
	if err != nil {
		return "", fault.Explain(err).In(field)
	}
	if s.bans.MatchURL(address) != 0 {
		return "", errLandingBanned.New().In(field)
	}
	return address, nil
}

// describe words a landing for the audit log.
func describe(landing link.Landing) string {
	return fmt.Sprintf("homeURL %q, notFoundURL %q", landing.HomeURL, landing.NotFoundURL)
}
