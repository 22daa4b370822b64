package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const maxIdempotencyKey = 255

// newJob checks a request, and returns the row that it asks for.
func (s *Service) newJob(ctx context.Context, actor accounts.Actor, r *link.Request, passwords *passwords) (_ *job, err error) {
	j := &job{actor: actor, secret: r.Secret, password: r.Password, passwords: passwords}
	l := &j.row.Link
	if err := s.describe(l, r); err != nil {
		return nil, err
	}
	if err := s.chooseOwner(ctx, actor, l, r.Team); err != nil {
		return nil, err
	}
	if r.Alias != "" {
		if r.Secret {
			return nil, errSecretWithAlias.New().In("secret")
		}
		if l.Code, err = link.CleanAlias(r.Alias); err != nil {
			return nil, err
		}
		l.Alias, j.row.Fold = true, store.FoldOf(l.Ref)
	}
	if actor.ID == accounts.AnonymousID && !link.IsWeb(l.LongURL) {
		return nil, errSchemeNeedsKey.New().In("longURL")
	}
	if err := refuseBanned(s.bans.Match(l)); err != nil {
		return nil, err
	}
	if l.PasswordHash, err = passwords.hash(ctx, r.Password); err != nil {
		return nil, err
	}
	l.Editable = r.Editable
	if err := s.set(l, r.Settings); err != nil {
		return nil, err
	}
	if l.Routing != nil {
		if err := s.refuseBannedRoutes(&link.Link{}, l); err != nil {
			return nil, err
		}
	}
	if len(r.IdempotencyKey) > maxIdempotencyKey {
		return nil, errIdempotencyKeyTooLong.New(maxIdempotencyKey).In("idempotencyKey")
	} else if r.IdempotencyKey != "" {
		j.row.Token = s.digester.token(l.Owner, r.IdempotencyKey)
	}

	j.reusable = s.rules.Reuse != ReuseNever && (r.Reuse == nil || *r.Reuse) && !r.Secret &&
		!l.Hidden() && !l.Editable
	if j.reusable {
		j.digest = s.digester.digest(l)
	}
	if s.rules.Reuse == ReuseAlways {
		j.keepsEarlier = j.reusable && r.KeepEarlier
		j.keepsFormat1 = j.reusable && r.KeepFormat1 && l.Campaign != "" && l.ExternalID == ""
		j.row.Digest = j.digest
		if !j.reusable {
			j.row.Digest.Destination = s.digester.destination(l.LongURL)
		}
	}
	return j, nil
}

// describe checks the destination, domain, channel and campaign, and copies them into l.
func (s *Service) describe(l *link.Link, r *link.Request) (err error) {
	if l.LongURL, err = s.destination(r.LongURL); err != nil {
		return err
	}
	if l.Domain, err = s.site.Domain(r.Domain); err != nil {
		return err
	}
	if l.Channel, err = link.CleanText("channel", r.Channel, link.MaxLabel); err != nil {
		return err
	}
	l.Campaign, err = link.CleanText("campaign", r.Campaign, link.MaxLabel)
	return err
}

func (s *Service) destination(input string) (string, error) {
	clean, err := link.CleanURL(input, s.rules.Schemes)
	if err != nil {
		return "", err
	}
	if _, own := s.site.Parse(clean); own {
		return "", errAlreadyShort.New().In("longURL")
	}
	return clean, nil
}
