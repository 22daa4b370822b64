package accounts

import (
	"context"
	"maps"
	"slices"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

const (
	maxKeysOfUser = 100
	// reservationLifetime is longer than the making of a key can take.
	reservationLifetime = time.Minute
)

// keyLedger names a user's keys in one record, so that a compare-and-swap keeps
// them within the limit on any number of nodes. A key is entered before it is
// made. Those made by format 1 are entered with the user's next key.
type keyLedger struct {
	Reserved map[string]time.Time `json:"reserved"`
}

func ledgerName(user link.Owner) string { return "keys/" + recordName(user) }

// reserveKey takes one of a user's places for a key that is about to be made.
func (a *Accounts) reserveKey(ctx context.Context, user link.Owner, id string) error {
	_, err := store.Modify(ctx, a.records, store.KindSystem, ledgerName(user), func(ledger *keyLedger) error {
		ids := a.withKnownKeys(*ledger, user)
		records, err := a.keyRecords(ctx, ids)
		if err != nil {
			return err
		}
		taken := make(map[string]time.Time)
		for i, other := range ids {
			reserved := ledger.Reserved[other]
			if records[i].Version > 0 || a.now().Sub(reserved) < reservationLifetime {
				taken[other] = reserved
			}
		}
		if len(taken) >= maxKeysOfUser {
			return errTooManyKeys.New(maxKeysOfUser)
		}
		taken[id] = a.now().UTC()
		ledger.Reserved = taken
		return nil
	})
	return err
}

func (a *Accounts) releaseKeys(ctx context.Context, user link.Owner, ids []string) error {
	_, err := store.Modify(ctx, a.records, store.KindSystem, ledgerName(user), func(ledger *keyLedger) error {
		for _, id := range ids {
			delete(ledger.Reserved, id)
		}
		return nil
	})
	return err
}

// keyIDs returns the ids of all of a user's keys, even those that another node
// has only just made. Some may name no key.
func (a *Accounts) keyIDs(ctx context.Context, user link.Owner) ([]string, error) {
	ledger, err := store.LoadOrZero[keyLedger](ctx, a.records, store.KindSystem, ledgerName(user))
	if err != nil {
		return nil, err
	}
	return a.withKnownKeys(ledger, user), nil
}

func (a *Accounts) withKnownKeys(ledger keyLedger, user link.Owner) []string {
	ids := slices.AppendSeq(a.keysOf(user), maps.Keys(ledger.Reserved))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// keyRecords returns each key's record in turn, or a zero one if it is absent.
func (a *Accounts) keyRecords(ctx context.Context, ids []string) ([]store.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return a.records.GetRecords(ctx, store.KindKey, ids)
}
