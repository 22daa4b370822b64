package domains

import (
	"context"
	"fmt"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store/audit"
)

// DomainEdit changes where a domain leads, and whose it is. A field that is left out stays as it is.
type DomainEdit struct {
	HomeURL     link.Optional[string] `json:"homeURL,omitzero" doc:"Where / leads. null removes it."`
	NotFoundURL link.Optional[string] `json:"notFoundURL,omitzero" doc:"Where unknown codes lead. null removes it."`
	Team        link.Optional[string] `json:"team,omitzero" doc:"The one team that may make links on it. null opens it to all. Existing links stay."`
}

// Landing returns a further domain's own addresses, from memory.
func (s *Service) Landing(domain string) link.Landing { return s.known(domain).Landing }

// EditDomain changes a further domain.
func (s *Service) EditDomain(ctx context.Context, actor accounts.Actor, host string, edit DomainEdit) (Domain, error) {
	return s.ReviseDomain(ctx, actor, host, func(Domain) (DomainEdit, error) { return edit, nil })
}

// ReviseDomain is EditDomain for an edit that depends on what is stored. It may call revise more than once.
func (s *Service) ReviseDomain(
	ctx context.Context, actor accounts.Actor, host string, revise func(Domain) (DomainEdit, error),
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
		before = s.show(host, r)
		edit, err := revise(before)
		if err != nil {
			return err
		}
		err = s.apply(ctx, actor, host, r, edit)
		after = s.show(host, r)
		return err
	})
	if err != nil {
		return Domain{}, err
	}
	if after != before {
		s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "domain.edit", Target: host, Detail: describe(after)})
	}
	return after, nil
}

// apply checks what an edit sets, and puts that in r.
func (s *Service) apply(ctx context.Context, actor accounts.Actor, host string, r *domainRecord, edit DomainEdit) (err error) {
	if edit.HomeURL.Set {
		r.HomeURL, err = s.clean(host, "homeURL", edit.HomeURL.Value, s.site.CleanHomeURL)
		if err != nil {
			return err
		}
	}
	if edit.NotFoundURL.Set {
		r.NotFoundURL, err = s.clean(host, "notFoundURL", edit.NotFoundURL.Value, s.site.CleanLandingURL)
		if err != nil {
			return err
		}
	}
	if edit.Team.Set {
		r.Team = 0
	}
	if edit.Team.Value != "" {
		r.Team, err = s.accounts.TeamID(ctx, actor, edit.Team.Value)
	}
	return err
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

// describe words a domain's settings for the audit log.
func describe(d Domain) string {
	text := fmt.Sprintf("homeURL %q, notFoundURL %q", d.HomeURL, d.NotFoundURL)
	if d.Team != "" {
		text += fmt.Sprintf(", team %q", d.Team)
	}
	return text
}
