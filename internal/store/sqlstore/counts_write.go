package sqlstore

import (
	"context"
	"slices"
	"strings"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// mergeBatch is how many counts MergeDays moves in one transaction.
const mergeBatch = 500

// changeCounts runs work in a transaction that no other change of counts
// overlaps. Breakdowns are added up in Go, between a read and a write.
func (s *Store) changeCounts(ctx context.Context, work func(querier) error) error {
	return s.transact(ctx, func(tx querier) error {
		if s.lockCounts != "" {
			if _, err := tx.ExecContext(ctx, s.lockCounts); err != nil {
				return err
			}
		}
		return work(tx)
	})
}

// AddCounts implements store.Counts.
func (s *Store) AddCounts(ctx context.Context, shipment store.Shipment) error {
	return s.changeCounts(ctx, func(tx querier) error {
		mark, fresh, err := shipment.Mark(getRecord(ctx, tx, store.KindSender, shipment.Sender))
		if err != nil || !fresh {
			return err
		}
		if err := s.putRecord(ctx, tx, mark); err != nil {
			return err
		}
		if err := s.addCounts(ctx, tx, shipment.Counts, loose); err != nil {
			return err
		}
		if err := s.addTotals(ctx, tx, shipment.Counts); err != nil {
			return err
		}
		return addCampaignClicks(ctx, tx, shipment.Counts)
	})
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

// addCounts adds counts, among which a key can repeat, to the stored ones.
func (s *Store) addCounts(ctx context.Context, tx querier, counts []store.Count, state mergeState) error {
	sums := make([]store.Count, 0, len(counts))
	place := make(map[countKey]int, len(counts))
	subjects := make(map[store.Quarter][]store.Subject)
	add := func(c store.Count) {
		key := countKey{c.Subject, c.Quarter}
		i, known := place[key]
		if !known {
			i, place[key] = len(sums), len(sums)
			sums = append(sums, c.Emptied())
			subjects[c.Quarter] = append(subjects[c.Quarter], c.Subject)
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
	tail := s.overwrite("subject, quarter", "loose", "clicks", "bots", "first_click", "click_span", "visitors", "shares")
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
	const query = selectCounts + "loose = 1 AND day < ? AND quarter < ? ORDER BY day LIMIT ?"
	for {
		var old []store.Count
		err := s.changeCounts(ctx, func(tx querier) error {
			old = old[:0]
			err := eachCount(ctx, tx, query, args{int64(before), int64(before), mergeBatch},
				func(c store.Count) { old = append(old, c) })
			if err != nil {
				return err
			}
			days := slices.Clone(old)
			for i, c := range old {
				days[i].Quarter = dayOf(c.Quarter)
				if _, err := tx.ExecContext(ctx, "DELETE FROM duan_counts WHERE subject = ? AND quarter = ?", raw(c.Subject), int64(c.Quarter)); err != nil {
					return err
				}
			}
			return s.addCounts(ctx, tx, days, merged)
		})
		if err != nil || len(old) < mergeBatch {
			return err
		}
	}
}
