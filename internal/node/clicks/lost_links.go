package clicks

import (
	"context"
	"os"
	"slices"
	"time"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// fileClockLag is more than a file's time can be behind the clock.
const fileClockLag = 20 * time.Millisecond

// Links lets a Recorder leave out the clicks of links that a restore has lost.
// They would break rankings, and pass to whoever takes a lost alias.
type Links struct {
	GetMany func(context.Context, []store.ID) ([]*store.Row, error)
	// RestoredAt returns when the store was last restored, or zero.
	RestoredAt func() time.Time
}

// sieve empties the sums of lost links. The sums stay in their places, so that
// every other count is in the shipment that it was in before the restore.
type sieve func([]*linkSum) error

func keepAll([]*linkSum) error { return nil }

// sieveFor checks only a segment that can be older than a restore, which spares
// a running node a read for each link that it counts.
func (s *shipper) sieveFor(ctx context.Context, seg segment, file *os.File) (sieve, error) {
	if s.links == nil {
		return keepAll, nil
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	restoredSince := s.links.RestoredAt().After(info.ModTime())
	if !seg.inherited && !restoredSince {
		return keepAll, nil
	}
	isLost := func(sum *linkSum, row *store.Row) bool {
		if row == nil || row.Owner != sum.group.owner {
			return true
		}
		// A link that is newer than the clicks has taken a lost alias.
		return restoredSince && row.CreatedAt.After(info.ModTime().Add(fileClockLag))
	}
	return func(sums []*linkSum) error {
		for some := range slices.Chunk(sums, shipmentSize) {
			rows, err := s.linksOf(ctx, some)
			if err != nil {
				return err
			}
			for i, sum := range some {
				if isLost(sum, rows[i]) {
					*sum = linkSum{subject: sum.subject, group: sum.group}
				}
			}
		}
		return nil
	}, nil
}

func (s *shipper) linksOf(ctx context.Context, sums []*linkSum) ([]*store.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, shipmentTimeout)
	defer cancel()
	ids := make([]store.ID, len(sums))
	for i, sum := range sums {
		ids[i], _ = sum.subject.Link()
	}
	return s.links.GetMany(ctx, ids)
}

// withoutEmpty drops the counts that a sieve has emptied.
func withoutEmpty(counts []store.Count) []store.Count {
	return slices.DeleteFunc(counts, func(c store.Count) bool { return c.Total == tally.Total{} && len(c.Shares) == 0 })
}
