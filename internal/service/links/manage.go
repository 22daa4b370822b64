package links

import (
	"context"
	"errors"
	"reflect"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/cache"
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
	row, err := s.store.Get(ctx, s.keys.ID(ref))
	if errors.Is(err, store.ErrNotFound) || err == nil && !actor.Sees(row.Owner) {
		return nil, missing
	}
	if err == nil && scope == accounts.Full {
		err = s.mayChange(actor, &row.Link)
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
	passwords := passwords{service: s}
	row, err := s.change(ctx, actor, ref, func(l *link.Link) error { return s.apply(ctx, l, edit, &passwords) })
	return s.show(ctx, row, err)
}

func (s *Service) apply(ctx context.Context, l *link.Link, edit link.Edit, passwords *passwords) error {
	if l.Deleted {
		return errLinkDeleted.New()
	}
	if edit.Password.Set {
		hash, err := passwords.hash(ctx, edit.Password.Value)
		if err != nil {
			return err
		}
		l.PasswordHash = hash
	}
	if edit.LongURL != nil {
		longURL, err := s.destination(*edit.LongURL)
		if err != nil {
			return err
		}
		if longURL != l.LongURL && !s.mayRepoint(l) {
			return errDestinationFixed.New().In("longURL")
		}
		if err := refuseBanned(s.bans.MatchURL(longURL)); err != nil && longURL != l.LongURL {
			return err
		}
		if longURL != l.LongURL {
			l.Replaced = ""
		}
		l.LongURL = longURL
	}
	if edit.Disabled != nil {
		l.Disabled = *edit.Disabled
	}
	return s.applyRoutes(l, edit)
}

// Delete erases a link's destination and description. Its code stays taken and
// its clicks stay counted.
func (s *Service) Delete(ctx context.Context, actor accounts.Actor, ref link.Ref) error {
	_, err := s.change(ctx, actor, ref, func(l *link.Link) error {
		if !s.rules.Mutable {
			return errDeleteNotAllowed.New()
		}
		empty(l)
		return nil
	})
	return err
}

// empty makes a link a deleted one. It names what stays, so that any option that
// is added later, such as a further destination, goes.
func empty(l *link.Link) {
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
		row, err := s.find(ctx, actor, accounts.Full, ref)
		if err != nil {
			return nil, err
		}
		old := row.Link
		changed, err := s.revise(actor, row, edit)
		if err != nil {
			return nil, err
		}
		if !changed {
			// Someone else may have just made this change, and not yet told the cache.
			s.cache.Forget(row.Ref)
			return row, nil
		}
		if err := s.releaseDigest(ctx, row); err != nil {
			return nil, err
		}
		s.followDestination(row)
		err = s.feed.Make(ctx, cache.Changed(row.Ref), func(ctx context.Context) error {
			return s.announced.Update(ctx, row)
		})
		if err == nil {
			s.note(ctx, actor, &old, &row.Link)
		}
		if !errors.Is(err, store.ErrConflict) {
			return row, err
		}
	}
}

// revise applies edit to a row in memory, and reports whether that changed it.
func (s *Service) revise(actor accounts.Actor, row *store.Row, edit func(*link.Link) error) (changed bool, err error) {
	old := row.Link
	if err := edit(&row.Link); err != nil {
		return false, err
	}
	if reflect.DeepEqual(&old, &row.Link) {
		return false, nil
	}
	s.keepOrigin(row, &old)
	row.NoteRepointing(&old, actor.ID)
	row.EditedAt = time.Time{}
	if !row.ExpiresAt.IsZero() {
		row.EditedAt = s.now().UTC().Truncate(time.Second)
	}
	return true, nil
}

// followDestination keeps a changed link listed under its destination. It comes
// after releaseDigest, which needs the old one.
func (s *Service) followDestination(row *store.Row) {
	if row.Deleted {
		row.Digest.Destination = 0
	} else if row.Digest.Destination != 0 {
		row.Digest.Destination = s.digester.destination(row.LongURL)
	}
}

// note logs changes of destination, and whatever someone does to another's link.
func (s *Service) note(ctx context.Context, actor accounts.Actor, old, now *link.Link) {
	entry := audit.Entry{User: actor.Name, Target: s.site.ShortURL(now.Ref)}
	switch {
	case now.Deleted:
		entry.Action, entry.Detail = "link.delete", excerpts(append([]string{old.LongURL}, old.OtherDestinations()...))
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

// excerpt keeps an entry of the audit log small, since members can cause them.
func excerpt(longURL string) string {
	const most = 2000
	if len(longURL) <= most {
		return longURL
	}
	return longURL[:most] + "…"
}
