package domains

import (
	"context"
	"crypto/rand"

	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// A link can be on its way to the store while its domain is removed, and no store
// can check the one and write the other together. So each side writes first and
// then looks for the other, and at least one of them finds it:
//
//   - RemoveDomain marks the domain as leaving, looks for links, and only then
//     turns that mark into removed.
//   - A create stores its link and then calls Keep, which clears either mark
//     before the link is acknowledged.

// state is how far the removal of a domain has got. A domain that is leaving
// still serves, so a removal that is cut short does no harm.
type state string

const (
	serving state = ""
	leaving state = "leaving"
	removed state = "removed"
)

// RemoveDomain removes a domain that has no links.
func (s *Service) RemoveDomain(ctx context.Context, actor accounts.Actor, host string) error {
	host, err := cleanDomain(actor, host)
	if err != nil {
		return err
	}
	remover := rand.Text()
	_, err = store.Modify(ctx, s.store, store.KindDomain, host, func(r *domainRecord) error {
		if r.CreatedAt.IsZero() || r.State == removed {
			return errNoSuchDomain.New(host)
		}
		r.State = leaving
		r.Remover = remover
		return nil
	})
	if err != nil {
		return err
	}
	used, err := s.store.HasLinks(ctx, host)
	if err != nil {
		return err
	}
	if used {
		return errDomainHasLinks.New(host)
	}
	err = s.change(ctx, host, func(r *domainRecord) error {
		if r.State == serving {
			return errDomainHasLinks.New(host)
		}
		// A later attempt may have marked it again after a create cleared this one's mark.
		if r.Remover != remover {
			return errDomainBeingRemoved.New(host)
		}
		r.State = removed
		return nil
	})
	if err != nil {
		return err
	}
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "domain.remove", Target: host})
	return nil
}

// Keep makes sure that a domain serves, since a link has been stored on it.
func (s *Service) Keep(ctx context.Context, host string) error {
	record, err := store.Load[domainRecord](ctx, s.store, store.KindDomain, host)
	if err != nil || record.State == serving {
		return err
	}
	var was state
	err = s.change(ctx, host, func(r *domainRecord) error {
		was = r.State
		r.State = serving
		return nil
	})
	if err == nil && was == removed {
		s.audit.Note(ctx, audit.Entry{Action: "domain.add", Target: host, Detail: "a link was made on it while it was being removed"})
	}
	return err
}
