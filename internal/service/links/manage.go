package links

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// find returns a link by its exact code. Another owner's link is reported just
// as a missing one is.
func (s *Service) find(ctx context.Context, actor accounts.Actor, scope accounts.Scope, ref link.Ref) (_ *store.Row, err error) {
	if err := actor.May(scope); err != nil {
		return nil, err
	}
	if ref.Domain, err = s.site.Domain(ref.Domain); err != nil {
		return nil, err
	}
	missing := errNoSuchLink.New(ref.Code)
	if !link.Possible(ref.Code) {
		return nil, missing
	}
	ref.Code = norm.NFC.String(ref.Code)
	row, err := s.store.Get(ctx, s.Keys.ID(ref))
	if errors.Is(err, store.ErrNotFound) || err == nil && !actor.Sees(row.Owner) {
		return nil, missing
	}
	if err == nil && scope == accounts.Write {
		err = s.Checker.MayChange(actor, &row.Link)
	}
	return row, err
}

func (s *Service) show(ctx context.Context, row *store.Row, err error) (link.View, error) {
	if err != nil {
		return link.View{}, err
	}
	views, err := s.Views(ctx, row)
	if err != nil {
		return link.View{}, err
	}
	return views[0], nil
}

// Find returns a link as it is stored, for an actor who may read it.
func (s *Service) Find(ctx context.Context, actor accounts.Actor, ref link.Ref) (*store.Row, error) {
	return s.find(ctx, actor, accounts.Read, ref)
}

// FindToChange is Find for an actor who means to change the link.
func (s *Service) FindToChange(ctx context.Context, actor accounts.Actor, ref link.Ref) (*store.Row, error) {
	return s.find(ctx, actor, accounts.Write, ref)
}

// Get returns a link.
func (s *Service) Get(ctx context.Context, actor accounts.Actor, ref link.Ref) (link.View, error) {
	row, err := s.Find(ctx, actor, ref)
	return s.show(ctx, row, err)
}

// Lookup returns the link that has a short URL.
func (s *Service) Lookup(ctx context.Context, actor accounts.Actor, shortURL string) (link.View, error) {
	if err := actor.May(accounts.Read); err != nil {
		return link.View{}, err
	}
	clean, err := link.CleanURL(shortURL, link.Schemes{"http", "https"})
	if err != nil {
		return link.View{}, fault.Explain(err).In("shortURL")
	}
	ref, own := s.site.Parse(clean)
	if !own {
		return link.View{}, errNotAShortURL.New(shortURL, s.site.URL(""))
	}
	return s.Get(ctx, actor, ref)
}

// Edit changes a link.
func (s *Service) Edit(ctx context.Context, actor accounts.Actor, ref link.Ref, edit link.Edit) (link.View, error) {
	passwords := passwords{hasher: s.hasher}
	row, err := s.change(ctx, actor, ref, func(l *link.Link) error { return s.Checker.Apply(ctx, l, edit, passwords.hash) })
	return s.show(ctx, row, err)
}

// Delete erases a link's destination and description. Its code stays taken and
// its clicks stay counted.
func (s *Service) Delete(ctx context.Context, actor accounts.Actor, ref link.Ref) error {
	_, err := s.change(ctx, actor, ref, func(l *link.Link) error {
		if !s.Rules.Mutable {
			return errDeleteNotAllowed.New()
		}
		Empty(l)
		return nil
	})
	return err
}

// Empty makes a link a deleted one. It names what stays, so that any option that
// is added later, such as a further destination, goes.
func Empty(l *link.Link) {
	l.LongURL = ""
	l.Options = link.Options{
		Deleted:        true,
		Erased:         l.Erased,
		Alias:          l.Alias,
		Campaign:       l.Campaign,
		Maker:          l.Maker,
		Origin:         l.Origin,
		ImportedClicks: l.ImportedClicks,
	}
}

// change applies edit to a link, and starts again if someone else got there first.
func (s *Service) change(ctx context.Context, actor accounts.Actor, ref link.Ref, edit func(*link.Link) error) (*store.Row, error) {
	for {
		row, err := s.find(ctx, actor, accounts.Write, ref)
		if err != nil {
			return nil, err
		}
		old := *row
		changed, err := s.Writer.Prepare(actor, row, edit)
		if err != nil {
			return nil, err
		}
		if !changed {
			s.Writer.Uncache(row.Ref)
			return row, nil
		}
		stored, _, err := s.Writer.Update(ctx, []store.Revision{{Old: &old, New: row}})
		if err != nil {
			return nil, err
		}
		if stored == 1 {
			s.note(ctx, actor, &old.Link, &row.Link)
			return row, nil
		}
	}
}

// note logs changes of destination, and whatever someone does to another's link.
func (s *Service) note(ctx context.Context, actor accounts.Actor, old, now *link.Link) {
	entry := audit.Entry{User: actor.Name, Target: s.site.ShortURL(now.Ref)}
	switch {
	case now.Deleted:
		entry.Action, entry.Detail = "link.delete", Excerpts(append([]string{old.LongURL}, old.OtherDestinations()...))
	case now.LongURL != old.LongURL, !link.SameRoutes(&old.Options, &now.Options):
		entry.Action, entry.Detail = "link.destination", describeRepointing(old, now)
	case actor.ID == now.MadeBy(), actor.ID == s.accounts.Holder(now.Owner).ID:
		return
	case now.Disabled && !old.Disabled:
		entry.Action = "link.disable"
	case old.Disabled && !now.Disabled:
		entry.Action = "link.enable"
	default:
		entry.Action = "link.edit"
	}
	if change := passwordChange(old, now); change != "" {
		entry.Detail = strings.TrimPrefix(entry.Detail+"; "+change, "; ")
	}
	s.audit.Note(ctx, entry)
}

func passwordChange(old, now *link.Link) string {
	switch {
	case now.Deleted || now.PasswordHash == old.PasswordHash:
		return ""
	case now.PasswordHash == "":
		return "password removed"
	}
	return "new password"
}

// Excerpt keeps an entry of the audit log small, since members can cause them.
func Excerpt(longURL string) string {
	const most = 2000
	if len(longURL) <= most {
		return longURL
	}
	return longURL[:most] + "…"
}

// RefOf returns the link that a short URL would name, if there can be one.
func (s *Service) RefOf(shortURL string) (_ link.Ref, isOurs bool) {
	clean, err := link.CleanURL(shortURL, link.Schemes{"http", "https"})
	if err != nil {
		return link.Ref{}, false
	}
	ref, isOurs := s.site.Parse(clean)
	if !isOurs || !link.Possible(ref.Code) {
		return link.Ref{}, false
	}
	ref.Code = norm.NFC.String(ref.Code)
	return ref, true
}

// RefuseErased returns an error if a link has been erased. Call it before showing
// a copy that was kept where no Eraser can read it.
func (s *Service) RefuseErased(ctx context.Context, ref link.Ref) error {
	row, err := s.store.Get(ctx, s.Keys.ID(ref))
	if err == nil && row.Erased {
		return errLinkErased.New()
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

// Describe returns the settings that bear on making links.
func (s *Service) Describe() link.Service {
	return link.Service{
		BaseURL: s.site.URL(""), BasePath: s.site.Path(), Domains: append([]string{}, s.site.Domains()...),
		Schemes: s.Rules.Schemes, Reuse: string(s.Rules.Reuse), MutableLinks: s.Rules.Mutable,
		Countries: true,
	}
}
