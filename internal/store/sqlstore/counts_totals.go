package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"slices"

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
	totals, _, err := readFlaggedTotals(ctx, q, ids, "FALSE")
	return totals, err
}

// readFlaggedTotals also returns the links whose row meets an SQL condition.
func readFlaggedTotals(
	ctx context.Context, q querier, ids []store.ID, condition string,
) (map[store.ID]tally.Total, linkSet, error) {
	found := make(map[store.ID]tally.Total, len(ids))
	flagged := make(linkSet)
	var id sql.RawBytes
	var total tally.Total
	var times clickTimes
	var flag bool
	columns := args{&id, &total.Clicks, &total.Bots, &times.first, &times.span, &flag}
	err := withKeys(ids, raw, func(list string, a args) error {
		query := "SELECT id, clicks, bots, first_click, click_span, " + condition + " FROM duan_totals WHERE id IN " + list
		return eachRow(ctx, q, query, a, func(rows *sql.Rows) error {
			err := rows.Scan(columns...)
			total.First, total.Last = times.since(0)
			key := store.ID(id)
			found[key] = total
			if flag {
				flagged[key] = true
			}
			return err
		})
	})
	return found, flagged, err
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

// growth is what one transaction adds to a subject's total.
type growth struct {
	// id is the subject's key in duan_totals: a link's id, or a group's whole subject.
	id    store.ID
	added tally.Total
}

// growthOf sums counts by subject, in the order in which all transactions take their rows.
func growthOf(counts []store.Count) []growth {
	all := make([]growth, len(counts))
	for i, c := range counts {
		id, _ := c.Subject.Link()
		all[i] = growth{id: id, added: c.Dated().Total}
	}
	slices.SortFunc(all, func(a, b growth) int { return cmp.Compare(a.id, b.id) })
	sums := all[:0]
	for _, g := range all {
		if last := len(sums) - 1; last >= 0 && sums[last].id == g.id {
			sums[last].added.Add(g.added)
		} else {
			sums = append(sums, g)
		}
	}
	return sums
}

const insertTotals = "INSERT INTO duan_totals (id, clicks, bots, first_click, click_span)"

func totalValues(a args, g growth) args {
	times := clickTimesOf(g.added, 0)
	return append(a, raw(g.id), g.added.Clicks, g.added.Bots, times.first, times.span)
}

// addTotals adds to totals, which locks their rows until the transaction ends.
// That is the lock on a subject's counts too.
func (s *Store) addTotals(ctx context.Context, tx querier, sums []growth) error {
	const oldFirst, oldSpan = "duan_totals.first_click", "duan_totals.click_span"
	newFirst, newSpan := s.incoming("first_click"), s.incoming("click_span")
	first := s.least + "(" + oldFirst + ", " + newFirst + ")"
	last := s.greatest + "(" + oldFirst + " + " + oldSpan + ", " + newFirst + " + " + newSpan + ")"
	// A total of format 1 stays without times here.
	choose := func(ifNew, ifUndated, otherwise string) string {
		return "CASE WHEN duan_totals.clicks = 0 THEN " + ifNew +
			" WHEN " + oldFirst + " IS NULL OR " + newFirst + " IS NULL THEN " + ifUndated + " ELSE " + otherwise + " END"
	}
	// MySQL assigns from left to right, so each column comes before those that it reads.
	tail := s.onClash("id") +
		"click_span = " + choose(newSpan, oldSpan, last+" - "+first) +
		", first_click = " + choose(newFirst, oldFirst, first) +
		", clicks = duan_totals.clicks + " + s.incoming("clicks") +
		", bots = duan_totals.bots + " + s.incoming("bots") +
		", updated = 1"
	_, err := insertRows(ctx, tx, insertTotals, tail, sums, totalValues)
	return err
}

// growTotals is addTotals that returns the totals as they then are, and the links that had none before.
func (s *Store) growTotals(ctx context.Context, tx querier, sums []growth) (map[store.ID]tally.Total, linkSet, error) {
	if err := s.addTotals(ctx, tx, sums); err != nil {
		return nil, nil, err
	}
	ids := make([]store.ID, len(sums))
	for i, g := range sums {
		ids[i] = g.id
	}
	return readFlaggedTotals(ctx, tx, ids, "updated IS NULL")
}

// lockCounts locks the subjects of some counts, and changes no sum.
func (s *Store) lockCounts(ctx context.Context, tx querier, counts []store.Count) error {
	sums := growthOf(counts)
	for i := range sums {
		sums[i].added = tally.Total{}
	}
	return s.addTotals(ctx, tx, sums)
}

// storeDates stores the first and last click of those totals that format 1 wrote.
func (s *Store) storeDates(ctx context.Context, tx querier, totals map[store.ID]tally.Total) error {
	undated := make(map[store.ID]tally.Total)
	for id, total := range totals {
		if total.Clicks > 0 && total.First == 0 {
			undated[id] = total
		}
	}
	if err := dateTotals(ctx, tx, undated); err != nil {
		return err
	}
	var dated []growth
	for id, total := range undated {
		dated = append(dated, growth{id: id, added: total})
	}
	_, err := insertRows(ctx, tx, insertTotals, s.overwrite("id", "first_click", "click_span"), dated, totalValues)
	return err
}
