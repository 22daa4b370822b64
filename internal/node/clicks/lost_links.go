package clicks

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/click"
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

// clickedLink is a link as a click names it.
type clickedLink struct {
	id    store.ID
	owner link.Owner
}

// lostLinkFinder returns those of some links that a restore has lost. It is nil where none can be.
type lostLinkFinder func([]clickedLink) (map[clickedLink]bool, error)

// lostLinkFinderFor checks only a segment that can be older than a restore, which spares
// a running node a read for each link that it counts.
func (s *shipper) lostLinkFinderFor(ctx context.Context, seg segment, lastWritten time.Time) lostLinkFinder {
	if s.links == nil {
		return nil
	}
	restoredSince := s.links.RestoredAt().After(lastWritten)
	if !seg.inherited && !restoredSince {
		return nil
	}
	isLost := func(clicked clickedLink, row *store.Row) bool {
		if row == nil || row.Owner != clicked.owner {
			return true
		}
		// A link that was made after the clicks has taken a lost alias. A time in the future,
		// as an import can give, says nothing of when it was made.
		madeLater := row.CreatedAt.After(lastWritten.Add(fileClockLag)) && !row.CreatedAt.After(s.now())
		return restoredSince && madeLater
	}
	return func(clicked []clickedLink) (map[clickedLink]bool, error) {
		lost := make(map[clickedLink]bool)
		for some := range slices.Chunk(clicked, shipmentSize) {
			rows, err := s.linksOf(ctx, some)
			if err != nil {
				return nil, err
			}
			for i, row := range rows {
				if isLost(some[i], row) {
					lost[some[i]] = true
				}
			}
		}
		return lost, nil
	}
}

func (s *shipper) linksOf(ctx context.Context, clicked []clickedLink) ([]*store.Row, error) {
	ctx, cancel := context.WithTimeout(ctx, shipmentTimeout)
	defer cancel()
	ids := make([]store.ID, len(clicked))
	for i, c := range clicked {
		ids[i] = c.id
	}
	return s.links.GetMany(ctx, ids)
}

// emptySums empties the sums of lost links. They stay in their places, so that
// every other count is in the shipment that it was in before the restore.
func (findLost lostLinkFinder) emptySums(sums []*linkSum) error {
	if findLost == nil {
		return nil
	}
	clicked := make([]clickedLink, len(sums))
	for i, sum := range sums {
		id, _ := sum.subject.Link()
		clicked[i] = clickedLink{id: id, owner: sum.group.owner}
	}
	lost, err := findLost(clicked)
	for i, sum := range sums {
		if lost[clicked[i]] {
			*sum = linkSum{subject: sum.subject, group: sum.group}
		}
	}
	return err
}

// lostInFrame returns the lost links that a frame has clicks of.
func (findLost lostLinkFinder) lostInFrame(file io.ReaderAt, f span) (map[clickedLink]bool, error) {
	if findLost == nil {
		return nil, nil
	}
	clicked := make(map[clickedLink]bool)
	err := clicksOf(file, f)(func(c *click.Decoded) error {
		clicked[clickedLink{id: store.ID(strings.Clone(string(c.Link))), owner: c.Owner}] = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	return findLost(slices.Collect(maps.Keys(clicked)))
}

// withoutEmpty drops the counts that a lostLinkFinder has emptied.
func withoutEmpty(counts []store.Count) []store.Count {
	return slices.DeleteFunc(counts, func(c store.Count) bool { return c.Total == tally.Total{} && len(c.Shares) == 0 })
}
