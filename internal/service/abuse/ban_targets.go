package abuse

import (
	"context"
	"errors"
	"strings"

	"golang.org/x/text/unicode/norm"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/store"
)

func (s *Service) target(ctx context.Context, b *NewBan) (banlist.Target, error) {
	named := 0
	for _, field := range [...]string{b.Host, b.URL, b.Code, b.User} {
		named += min(len(field), 1)
	}
	switch {
	case named != 1 || b.Domain != "" && b.Code == "":
		return "", errBanNeedsOneTarget.New()
	case b.Host != "":
		return banlist.HostTarget(b.Host)
	case b.URL != "":
		return banlist.PrefixTarget(b.URL, append(link.Schemes{"http", "https"}, s.Schemes...))
	case b.User != "":
		owner, err := s.Accounts.Owner(ctx, b.User)
		return banlist.OwnerTarget(owner), err
	}
	ref, err := s.bannedRef(ctx, b)
	return banlist.CodeTarget(ref), err
}

// bannedRef finds a link as a visit would, so that banning the code in a report
// bans the link that the reporter reached. A code that no link has yet is kept
// from being used.
func (s *Service) bannedRef(ctx context.Context, b *NewBan) (ref link.Ref, err error) {
	ref.Code = norm.NFC.String(b.Code)
	if ref.Domain, err = s.Site.Domain(b.Domain); err != nil {
		return ref, err
	}
	if strings.Contains(b.Code, "://") {
		clean, err := link.CleanURL(b.Code, link.Schemes{"http", "https"})
		var own bool
		if err == nil {
			ref, own = s.Site.Parse(clean)
		}
		if !own {
			return ref, errBanNotAShortURL.New().In("code")
		}
	}
	if !link.Possible(ref.Code) || len(ref.Code) > link.MaxAlias {
		return ref, errImpossibleCode.New().In("code")
	}
	row, err := s.Store.Get(ctx, s.Keys.ID(ref))
	if errors.Is(err, store.ErrNotFound) {
		row, err = s.Store.ByFold(ctx, store.FoldOf(ref))
	}
	if errors.Is(err, store.ErrNotFound) {
		return ref, nil
	} else if err != nil {
		return ref, err
	}
	return row.Ref, nil
}
