package sqlstore

import (
	"context"
	"database/sql"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// clickTimes is the columns first_click and click_span. Both are differences, since
// small numbers take less disk. They are null for bots, and in rows of format 1.
type clickTimes struct {
	first, span sql.NullInt64
}

func clickTimesOf(total tally.Total, origin int64) clickTimes {
	known := total.First != 0
	return clickTimes{
		first: sql.NullInt64{Int64: total.First - origin, Valid: known},
		span:  sql.NullInt64{Int64: total.Last - total.First, Valid: known},
	}
}

// since is the reverse of clickTimesOf.
func (t clickTimes) since(origin int64) (first, last int64) {
	if !t.first.Valid {
		return 0, 0
	}
	first = origin + t.first.Int64
	return first, first + t.span.Int64
}

// Totals implements store.Counts.
func (s *Store) Totals(ctx context.Context, ids []store.ID) ([]tally.Total, error) {
	found, err := readTotals(ctx, s.lookups, ids)
	if err != nil {
		return nil, err
	}
	if err := dateTotals(ctx, s.scans, found); err != nil {
		return nil, err
	}
	return store.InOrder(ids, found), nil
}

func readTotals(ctx context.Context, q querier, ids []store.ID) (map[store.ID]tally.Total, error) {
	found := make(map[store.ID]tally.Total, len(ids))
	var id sql.RawBytes
	var total tally.Total
	var times clickTimes
	columns := args{&id, &total.Clicks, &total.Bots, &times.first, &times.span}
	err := withKeys(ids, raw, func(list string, a args) error {
		query := "SELECT id, clicks, bots, first_click, click_span FROM duan_totals WHERE id IN " + list
		return eachRow(ctx, q, query, a, func(rows *sql.Rows) error {
			err := rows.Scan(columns...)
			total.First, total.Last = times.since(0)
			found[store.ID(id)] = total
			return err
		})
	})
	return found, err
}

// dateTotals finds, in their counts, the first and last click of the totals that
// format 1 wrote. A link's next visit stores them.
func dateTotals(ctx context.Context, q querier, totals map[store.ID]tally.Total) error {
	var undated []store.Subject
	for id, total := range totals {
		if total.Clicks > 0 && total.First == 0 {
			undated = append(undated, store.LinkSubject(id))
		}
	}
	const first = "quarter * 900 + COALESCE(first_click, 0)"
	const last = first + " + COALESCE(click_span, 0)"
	return withKeys(undated, raw, func(list string, a args) error {
		query := "SELECT subject, MIN(" + first + "), MAX(" + last + ") FROM duan_counts" +
			" WHERE subject IN " + list + " AND clicks > 0 GROUP BY subject"
		return eachRow(ctx, q, query, a, func(rows *sql.Rows) error {
			var subject sql.RawBytes
			var times tally.Total
			err := rows.Scan(&subject, &times.First, &times.Last)
			id, _ := store.Subject(subject).Link()
			times.Add(totals[id])
			totals[id] = times
			return err
		})
	})
}

// addTotals adds the counts of links to their totals.
func (s *Store) addTotals(ctx context.Context, tx querier, counts []store.Count) error {
	var ids []store.ID
	added := make(map[store.ID]tally.Total, len(counts))
	for _, c := range counts {
		id, isLink := c.Subject.Link()
		if !isLink {
			continue
		}
		sum, known := added[id]
		if !known {
			ids = append(ids, id)
		}
		sum.Add(c.Dated().Total)
		added[id] = sum
	}
	stored, err := readTotals(ctx, tx, ids)
	if err != nil {
		return err
	}
	if err := dateTotals(ctx, tx, stored); err != nil {
		return err
	}
	const head = "INSERT INTO duan_totals (id, clicks, bots, first_click, click_span)"
	tail := s.overwrite("id", "clicks", "bots", "first_click", "click_span")
	_, err = insertRows(ctx, tx, head, tail, ids, func(a args, id store.ID) args {
		sum := stored[id]
		sum.Add(added[id])
		times := clickTimesOf(sum, 0)
		return append(a, raw(id), sum.Clicks, sum.Bots, times.first, times.span)
	})
	return err
}
