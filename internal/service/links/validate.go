package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const maxIdempotencyKey = 255

// newCreation checks a request, and returns the row that it asks for.
func (c *Creator) newCreation(ctx context.Context, actor accounts.Actor, r *link.Request, passwords *passwords) (_ *creation, err error) {
	cr := &creation{actor: actor, secret: r.Secret, password: r.Password, passwords: passwords}
	l := &cr.row.Link
	if err := c.checker.cleanRequest(l, r); err != nil {
		return nil, err
	}
	if err := c.chooseOwner(ctx, actor, l, r.Team); err != nil {
		return nil, err
	}
	if r.Alias != "" {
		if r.Secret {
			return nil, errSecretWithAlias.New().In("secret")
		}
		if l.Code, err = link.CleanAlias(r.Alias); err != nil {
			return nil, err
		}
		l.Alias, cr.row.Fold = true, store.FoldOf(l.Ref)
	}
	if actor.ID == accounts.AnonymousID && !link.IsWeb(l.LongURL) {
		return nil, errSchemeNeedsKey.New().In("longURL")
	}
	if err := refuseBanned(c.bans.Match(l)); err != nil {
		return nil, err
	}
	if l.PasswordHash, err = passwords.hash(ctx, r.Password); err != nil {
		return nil, err
	}
	l.Editable = r.Editable
	if err := c.checker.set(l, r.Settings); err != nil {
		return nil, err
	}
	if l.Routing != nil {
		if err := c.checker.refuseBannedRoutes(&link.Link{}, l); err != nil {
			return nil, err
		}
	}
	if len(r.IdempotencyKey) > maxIdempotencyKey {
		return nil, errIdempotencyKeyTooLong.New(maxIdempotencyKey).In("idempotencyKey")
	} else if r.IdempotencyKey != "" {
		cr.row.Token = c.digester.token(l.Owner, r.IdempotencyKey)
	}

	cr.reusable = c.rules.Reuse != ReuseNever && (r.Reuse == nil || *r.Reuse) && !r.Secret &&
		!l.Hidden() && !l.Editable
	if cr.reusable {
		cr.digest = c.digester.digest(l)
	}
	if c.rules.Reuse == ReuseAlways {
		cr.keepsEarlier = cr.reusable && r.KeepEarlier
		cr.row.Digest = cr.digest
		if !cr.reusable {
			cr.row.Digest.Destination = c.digester.Destination(l.LongURL)
		}
	}
	return cr, nil
}
