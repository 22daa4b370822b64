package links

import (
	"context"
	"errors"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store"
)

var (
	noteLedToOwnLink = fault.DefineNote1[string]("led-to-own-link",
		"it led to {shortURL:200}, so it has that link's destination")
	noteOwnLinkRestricted = fault.DefineNote("own-link-restricted",
		"the link that it led to is stopped, or has a password or a limit, so it is disabled")
)

// skipOwnLink gives a record that points at one of this service's links the
// destination of that link. Refusing it would end a code that may be in print.
func (s *Service) skipOwnLink(ctx context.Context, a *arrival, r *link.Record) error {
	clean, err := link.CleanURL(r.LongURL, link.Schemes{"http", "https"})
	if err != nil {
		return nil // readRecord judges it
	}
	ref, own := s.site.Parse(clean)
	if !own || !link.Possible(ref.Code) {
		return nil
	}
	next, err := s.store.Get(ctx, s.keys.ID(ref))
	if errors.Is(err, store.ErrNotFound) || err == nil && next.Deleted {
		return nil
	}
	if err != nil {
		return err
	}
	r.LongURL = next.LongURL
	if next.ForwardQuery {
		r.LongURL = link.WithQuery(next.LongURL, link.QueryOf(clean))
	}
	r.ForwardQuery = r.ForwardQuery && next.ForwardQuery
	if rules := next.Routes().Rules; len(r.Rules) == 0 && len(rules) > 0 {
		r.Rules = rules
		r.Redirect = next.RedirectStatus()
	}
	a.note(noteLedToOwnLink.New(clean))
	if next.Limited() || next.CheckFormat() != nil || s.status(&next.Link) != link.StatusActive {
		r.Disabled = true
		a.note(noteOwnLinkRestricted.New())
	}
	return nil
}
