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
		if err := s.addCounts(ctx, tx, shipment.Counts); err != nil {
			return err
		}
		return s.addTotals(ctx, tx, shipment.Counts)
	})
}

type countKey struct {
	subject store.Subject
	quarter store.Quarter
}

// addCounts adds counts, among which a key can repeat, to the stored ones.
func (s *Store) addCounts(ctx context.Context, tx querier, counts []store.Count) error {
	sums := make([]store.Count, 0, len(counts))
	place := make(map[countKey]int, len(counts))
	subjects := make(map[store.Quarter][]store.Subject)
	add := func(c store.Count) {
		key := countKey{c.Subject, c.Quarter}
		i, known := place[key]
		if !known {
			i, place[key] = len(sums), len(sums)
			sums = append(sums, store.Count{Subject: c.Subject, Quarter: c.Quarter, Owner: c.Owner, Channel: c.Channel})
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
	tail := s.overwrite("subject, quarter", "clicks", "bots", "first_click", "click_span", "shares")
	_, err := insertRows(ctx, tx, head, tail, sums, func(a args, c store.Count) args {
		loose := int64(min(1, c.Quarter-c.Quarter.Day()))
		times := clickTimesOf(c.Total, c.Quarter.Second())
		return append(a, int64(c.Quarter.Day()), loose, raw(c.Subject), int64(c.Quarter), int64(c.Owner),
			rawOrNull(c.Channel), c.Clicks, c.Bots, times.first, times.span, bytesOrNull(tally.Encode(c.Shares)))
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
func (s *Store) MergeDays(ctx context.Context, before store.Quarter) error {
	for {
		var loose []store.Count
		err := s.changeCounts(ctx, func(tx querier) error {
			loose = loose[:0]
			err := eachCount(ctx, tx, selectCounts+"loose = 1 AND day < ? ORDER BY day LIMIT ?", args{int64(before), mergeBatch},
				func(c store.Count) { loose = append(loose, c) })
			if err != nil {
				return err
			}
			days := slices.Clone(loose)
			for i, c := range loose {
				days[i].Quarter = c.Quarter.Day()
				if _, err := tx.ExecContext(ctx, "DELETE FROM duan_counts WHERE subject = ? AND quarter = ?", raw(c.Subject), int64(c.Quarter)); err != nil {
					return err
				}
			}
			return s.addCounts(ctx, tx, days)
		})
		if err != nil || len(loose) < mergeBatch {
			return err
		}
	}
}
