package sqlstore

import (
	"context"
	"errors"
	"strings"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// mergeBatch is how many counts MergeDays moves in one transaction.
const mergeBatch = 500

// AddCounts implements store.Counts. Breakdowns are added up in Go, between a read
// and a write, so each subject is locked first. Other nodes wait only for those.
func (s *Store) AddCounts(ctx context.Context, shipment store.Shipment) error {
	for {
		err := s.transact(ctx, func(tx querier) error { return s.addShipment(ctx, tx, shipment) })
		// After a conflict, the sender's record shows what a racing repeat has added.
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

func (s *Store) addShipment(ctx context.Context, tx querier, shipment store.Shipment) error {
	mark, fresh, err := shipment.Mark(getRecord(ctx, tx, store.KindSender, shipment.Sender))
	if err != nil || !fresh {
		return err
	}
	if err := s.putRecord(ctx, tx, mark); err != nil {
		return err
	}
	// Groups and campaigns come last, since all nodes write to the same few.
	ofLinks, ofGroups := splitCounts(shipment.Counts)
	firstClicked, err := s.addLinkCounts(ctx, tx, ofLinks)
	if err != nil {
		return err
	}
	if err := s.lockCounts(ctx, tx, ofGroups); err != nil {
		return err
	}
	if err := s.addCounts(ctx, tx, ofGroups, loose, nil); err != nil {
		return err
	}
	return addCampaignClicks(ctx, tx, ofLinks, firstClicked, 1)
}

func splitCounts(counts []store.Count) (ofLinks, ofGroups []store.Count) {
	ofLinks = make([]store.Count, 0, len(counts))
	for _, c := range counts {
		if _, isLink := c.Subject.Link(); isLink {
			ofLinks = append(ofLinks, c)
		} else {
			ofGroups = append(ofGroups, c)
		}
	}
	return ofLinks, ofGroups
}

// linkSet is some links, by id.
type linkSet map[store.ID]bool

// addLinkCounts adds to links' counts and totals. It returns the links that no
// person had clicked before, and that one now has.
func (s *Store) addLinkCounts(ctx context.Context, tx querier, counts []store.Count) (linkSet, error) {
	sums := growthOf(counts)
	totals, firstVisited, err := s.growTotals(ctx, tx, sums)
	if err != nil {
		return nil, err
	}
	firstClicked := make(linkSet, len(sums))
	for _, g := range sums {
		total := totals[g.id]
		firstClicked[g.id] = total.Clicks == g.added.Clicks && total.Clicks > 0
	}
	if err := s.addCounts(ctx, tx, counts, loose, firstVisited); err != nil {
		return nil, err
	}
	if err := s.raiseLeaders(ctx, tx, counts, sums, totals); err != nil {
		return nil, err
	}
	return firstClicked, s.storeDates(ctx, tx, totals)
}

// mergeState is the column loose. Format 1 wrote the first quarter of a UTC day as
// merged from the start, so that one can stay apart from its day in another zone.
type mergeState int64

const (
	merged mergeState = 0
	loose  mergeState = 1
)

type countKey struct {
	subject store.Subject
	quarter store.Quarter
}

// addCounts adds counts, among which a key can repeat, to the stored ones. Their
// subjects must be locked. The links in uncounted have none stored, which spares a read.
func (s *Store) addCounts(
	ctx context.Context, tx querier, counts []store.Count, state mergeState, uncounted linkSet,
) error {
	sums := make([]store.Count, 0, len(counts))
	place := make(map[countKey]int, len(counts))
	subjects := make(map[store.Quarter][]store.Subject)
	add := func(c store.Count) {
		key := countKey{c.Subject, c.Quarter}
		i, known := place[key]
		if !known {
			i, place[key] = len(sums), len(sums)
			sums = append(sums, c.Emptied())
			if id, _ := c.Subject.Link(); !uncounted[id] {
				subjects[c.Quarter] = append(subjects[c.Quarter], c.Subject)
			}
		}
		sums[i].Add(c.Dated().Tally)
	}
	for _, c := range counts {
		add(c)
	}
	for quarter, some := range subjects {
		if err := readCounts(ctx, tx, some, store.Span{From: quarter, To: quarter + 1}, add); err != nil {
			return err
		}
	}
	head := "INSERT INTO duan_counts (day, loose, " + countColumns + ")"
	changed := []string{"clicks", "bots", "first_click", "click_span", "visitors", "shares"}
	if state == merged {
		// A merged count stays so. Not naming the column spares its index a write.
		changed = append(changed, "loose")
	}
	tail := s.overwrite("subject, quarter", changed...)
	_, err := insertRows(ctx, tx, head, tail, sums, func(a args, c store.Count) args {
		times := clickTimesOf(c.Total, c.Quarter.Second())
		return append(a, int64(c.Quarter.Day()), int64(state), raw(c.Subject), int64(c.Quarter), int64(c.Owner),
			rawOrNull(c.Channel), campaignOrNull(c.Campaign), c.Clicks, c.Bots, times.first, times.span,
			rawOrNull(string(c.Visitors)), bytesOrNull(tally.Encode(c.Shares)))
	})
	return err
}

// overwrite ends an insert that replaces some columns of a row with the same key.
func (s *Store) overwrite(key string, columns ...string) string {
	assignments := make([]string, len(columns))
	for i, column := range columns {
		assignments[i] = column + " = " + s.incoming(column)
	}
	return s.onClash(key) + strings.Join(assignments, ", ")
}

// MergeDays implements store.Counts.
func (s *Store) MergeDays(ctx context.Context, before store.Quarter, dayOf func(store.Quarter) store.Quarter) error {
	for {
		var due []store.Count
		err := s.transact(ctx, func(tx querier) (err error) {
			if due, err = unmerged(ctx, tx, before); err != nil {
				return err
			}
			return s.merge(ctx, tx, due, dayOf)
		})
		if err != nil || len(due) < mergeBatch {
			return err
		}
	}
}

func unmerged(ctx context.Context, tx querier, before store.Quarter) (due []store.Count, err error) {
	const query = selectCounts + "loose = 1 AND day < ? AND quarter < ? ORDER BY day LIMIT ?"
	err = eachCount(ctx, tx, query, args{int64(before), int64(before), mergeBatch}, func(c store.Count) {
		due = append(due, c)
	})
	return due, err
}

// merge moves counts into their days. It reads each again once it is locked, since
// another node may have added to it or moved it.
func (s *Store) merge(
	ctx context.Context, tx querier, due []store.Count, dayOf func(store.Quarter) store.Quarter,
) error {
	ofLinks, ofGroups := splitCounts(due)
	for _, some := range [][]store.Count{ofLinks, ofGroups} {
		if err := s.lockCounts(ctx, tx, some); err != nil {
			return err
		}
	}
	const byKey = "subject = ? AND quarter = ?"
	var days []store.Count
	for _, c := range due {
		key := args{raw(c.Subject), int64(c.Quarter)}
		moved := len(days)
		err := eachCount(ctx, tx, selectCounts+byKey+" AND loose = 1", key, func(current store.Count) {
			current.Quarter = dayOf(current.Quarter)
			days = append(days, current)
		})
		if err == nil && len(days) > moved {
			_, err = tx.ExecContext(ctx, "DELETE FROM duan_counts WHERE "+byKey, key...)
		}
		if err != nil {
			return err
		}
	}
	return s.addCounts(ctx, tx, days, merged, nil)
}
