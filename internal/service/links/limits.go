package links

import (
	"context"
	"reflect"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
)

// admit applies the limits on who may create how much.
func (c *Creator) admit(ctx context.Context, actor accounts.Actor, requests []link.Request) error {
	if err := actor.May(accounts.Create); err != nil {
		return err
	}
	if err := CheckBatchSize(len(requests)); err != nil {
		return err
	}
	switch {
	case actor.Role == accounts.Admin || len(requests) == 0:
		return nil
	case actor.ID != accounts.AnonymousID:
		return c.limits.Create(ctx, actor.ID, len(requests))
	case len(requests) > 1 || !reflect.DeepEqual(requests[0], link.Request{LongURL: requests[0].LongURL}):
		return errFieldsNeedKey.New()
	}
	return c.limits.CreateAnonymously(ctx, actor.Address)
}

// refuseBanned says which kind of ban applies, and nothing of the ban itself.
func refuseBanned(kind banlist.TargetKind) error {
	switch kind {
	case 0:
		return nil
	case banlist.ByOwner:
		return errUserBanned.New()
	case banlist.ByCode:
		return errAliasBanned.New().In("alias")
	default:
		return errDestinationBanned.New().In("longURL")
	}
}

// CheckBatchSize refuses a request that names too many links.
func CheckBatchSize(count int) error {
	if count > link.MaxBatch {
		return errBatchTooLarge.New(link.MaxBatch, count)
	}
	return nil
}
