package abuse

import (
	"context"
	"errors"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"golang.org/x/net/publicsuffix"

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
		return banlist.PrefixTarget(b.URL, append(link.Schemes{"http", "https"}, s.schemes...))
	case b.User != "":
		owner, err := s.accounts.Owner(ctx, b.User)
		return banlist.OwnerTarget(owner), err
	}
	ref, err := s.bannedRef(ctx, b)
	return banlist.CodeTarget(ref), err
}

// bannedRef finds a link as a visit would, so that banning what someone pasted
// bans the link that they reached. A code that no link has yet is kept from
// being used.
func (s *Service) bannedRef(ctx context.Context, b *NewBan) (link.Ref, error) {
	readings, err := s.readings(b)
	if err != nil {
		return link.Ref{}, err
	}
	for _, ref := range readings {
		row, err := s.findLink(ctx, ref)
		if err == nil {
			return row.Ref, nil
		}
		if !errors.Is(err, store.ErrNotFound) {
			return link.Ref{}, err
		}
	}
	return readings[0], nil
}

// readings returns the links that a ban's code may mean, the likeliest first.
// "s.example/sale" is a short URL without its scheme, but could be an alias too.
func (s *Service) readings(b *NewBan) ([]link.Ref, error) {
	domain, err := s.site.Domain(b.Domain)
	if err != nil {
		return nil, err
	}
	text := strings.TrimSpace(b.Code)
	var refs []link.Ref
	if clean, err := link.CleanURL(text, link.Schemes{"http", "https"}); err == nil {
		if ref, own := s.site.Parse(clean); own {
			refs = append(refs, ref)
		}
	}
	if !strings.Contains(text, "://") {
		refs = append(refs, link.Ref{Domain: domain, Code: s.codeInPath(text)})
	} else if len(refs) == 0 {
		return nil, errBanNotAShortURL.New().In("code")
	}
	for i := range refs {
		code, _ := link.VisitedCode(refs[i].Code)
		refs[i].Code = norm.NFC.String(code)
	}
	refs = slices.DeleteFunc(refs, func(ref link.Ref) bool { return !link.Possible(ref.Code) || len(ref.Code) > link.MaxAlias })
	if len(refs) == 0 {
		return nil, errImpossibleCode.New().In("code")
	}
	return refs, nil
}

// codeInPath drops the base path, query and fragment around a code, and decodes it.
func (s *Service) codeInPath(path string) string {
	if end := strings.IndexAny(path, "?#"); end >= 0 {
		path = path[:end]
	}
	path = strings.TrimPrefix(path, s.site.Path()+"/")
	return link.Unescape(strings.TrimLeft(path, "/"))
}

func (s *Service) findLink(ctx context.Context, ref link.Ref) (*store.Row, error) {
	row, err := s.store.Get(ctx, s.keys.ID(ref))
	if errors.Is(err, store.ErrNotFound) {
		return s.store.ByFold(ctx, store.FoldOf(ref))
	}
	return row, err
}

// warn adds a warning to a ban that covers much less or more than was likely meant.
func (s *Service) warn(ctx context.Context, ban *Ban) {
	if ban.Code != "" {
		_, err := s.findLink(ctx, link.Ref{Domain: ban.Domain, Code: ban.Code})
		if errors.Is(err, store.ErrNotFound) {
			ban.Doubt = errBanMatchesNoLink.New(ban.Code)
		}
	}
	if ban.Host != "" {
		suffix, official := publicsuffix.PublicSuffix(ban.Host)
		if suffix == ban.Host && (official || strings.Contains(suffix, ".")) {
			ban.Doubt = errBanOnPublicSuffix.New(ban.Host)
		}
	}
	if ban.user != 0 && s.accounts.MayHaveWorkedForOthers(ban.user) {
		ban.Doubt = errBanReachesOthers.New(ban.User)
	}
	if ban.Doubt != nil {
		ban.Warning = ban.Doubt.Error()
	}
}
