package links

import (
	"context"
	"reflect"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store/tally"
)

// Revise is Edit for a change that depends on the link as it stands. If someone
// else changes the link first, decide is asked again. The view that it gets has
// no counts of clicks.
//
// Revise reports whether the link changed. It refuses an expiry in the past,
// which from a person is a slip.
func (s *Service) Revise(
	ctx context.Context, actor accounts.Actor, ref link.Ref, decide func(current link.View) (link.Edit, error),
) (changed bool, err error) {
	passwords := passwords{hasher: s.hasher}
	_, err = s.change(ctx, actor, ref, func(l *link.Link) error {
		old := *l
		edit, err := decide(s.View(l, tally.Total{}))
		if err != nil {
			return err
		}
		if err := RefusePastExpiry(edit.ExpiresAt.Value, s.now()); err != nil {
			return err
		}
		err = s.Checker.Apply(ctx, l, edit, passwords.hash)
		changed = !reflect.DeepEqual(old, *l)
		return err
	})
	return changed && err == nil, err
}

// RefusePastExpiry is for forms, in which an expiry that has passed is a slip.
func RefusePastExpiry(expiry, now time.Time) error {
	if !expiry.IsZero() && !expiry.After(now) {
		return errExpiryPast.New().In("expiresAt")
	}
	return nil
}
