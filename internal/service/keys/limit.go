package keys

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

const (
	maxKeysOfUser = 100
	// reservationLifetime is longer than the making of a key can take.
	reservationLifetime = time.Minute
)

// reservations names a user's keys in one record, so that a compare-and-swap keeps
// them within the limit on any number of nodes. A key is entered before it is
// made. Those made by format 1 are entered with the user's next key.
type reservations struct {
	Reserved map[string]time.Time `json:"reserved"`
}

func reservationsName(user link.Owner) string { return "keys/" + strconv.FormatInt(int64(user), 10) }

// reserveKey takes one of a user's places for a key that is about to be made.
func (s *Service) reserveKey(ctx context.Context, user link.Owner, id string) error {
	_, err := store.Modify(ctx, s.records, store.KindSystem, reservationsName(user), func(ledger *reservations) error {
		ids := s.withKnownKeys(*ledger, user)
		records, err := s.keyRecords(ctx, ids)
		if err != nil {
			return err
		}
		taken := make(map[string]time.Time)
		for i, other := range ids {
			reserved := ledger.Reserved[other]
			if records[i].Version > 0 || s.now().Sub(reserved) < reservationLifetime {
				taken[other] = reserved
			}
		}
		if len(taken) >= maxKeysOfUser {
			return errTooManyKeys.New(maxKeysOfUser)
		}
		taken[id] = s.now().UTC()
		ledger.Reserved = taken
		return nil
	})
	return err
}

func (s *Service) releaseKeys(ctx context.Context, user link.Owner, ids []string) error {
	_, err := store.Modify(ctx, s.records, store.KindSystem, reservationsName(user), func(ledger *reservations) error {
		for _, id := range ids {
			delete(ledger.Reserved, id)
		}
		return nil
	})
	return err
}

// keyIDs returns the ids of all of a user's keys, even those that another node
// has only just made. Some may name no key.
func (s *Service) keyIDs(ctx context.Context, user link.Owner) ([]string, error) {
	ledger, err := store.LoadOrZero[reservations](ctx, s.records, store.KindSystem, reservationsName(user))
	if err != nil {
		return nil, err
	}
	return s.withKnownKeys(ledger, user), nil
}

func (s *Service) withKnownKeys(ledger reservations, user link.Owner) []string {
	ids := slices.AppendSeq(s.keysOf(user), maps.Keys(ledger.Reserved))
	slices.Sort(ids)
	return slices.Compact(ids)
}

// keyRecords returns each key's record in turn, or a zero one if it is absent.
func (s *Service) keyRecords(ctx context.Context, ids []string) ([]store.Record, error) {
	if len(ids) == 0 {
		return nil, nil
	}
	return s.records.GetRecords(ctx, store.KindKey, ids)
}
