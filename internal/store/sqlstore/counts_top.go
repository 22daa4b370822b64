package sqlstore

import (
	"context"
	"database/sql"
	"math/bits"
	"slices"

	"duan/internal/store"
	"duan/internal/store/tally"
)

// A link has no more clicks in a span than it has in all. So Top takes links in the order of their
// totals, which duan_leaders keeps, and stops once no later link can win. That table leaves out the
// links with one click, which are most, so that a first click costs nothing more.

const (
	// Top looks at maxCandidates links, firstCandidates at first, before it sums all of the span's counts.
	firstCandidates = 32
	maxCandidates   = 4096
	rankingStep     = 2000
)

// ceilingOf rounds a total up to four bits, so that a busy link's row is seldom written.
// The column place is the negative of that, so that indexes give the most clicks first, and then the lowest id.
func ceilingOf(clicks int64) int64 {
	dropped := max(0, bits.Len64(uint64(clicks))-4)
	return clicks | (1<<dropped - 1)
}

type leader struct {
	id store.ID
	// count is any of the link's, for its owner and campaign.
	count   *store.Count
	ceiling int64
}

// raiseLeaders notes the links whose totals have just passed their ceilings.
func (s *Store) raiseLeaders(ctx context.Context, tx querier, counts []store.Count, sums []growth, totals map[store.ID]tally.Total) error {
	raised := make(map[store.ID]int64)
	for _, g := range sums {
		clicks := totals[g.id].Clicks
		if clicks > 1 && ceilingOf(clicks) != ceilingOf(clicks-g.added.Clicks) {
			raised[g.id] = ceilingOf(clicks)
		}
	}
	return s.putLeaders(ctx, tx, counts, raised)
}

// putLeaders stores the ceilings of some links, which must be locked and have a count among those given.
func (s *Store) putLeaders(ctx context.Context, tx querier, counts []store.Count, ceilings map[store.ID]int64) error {
	var leaders []leader
	for i := 0; i < len(counts) && len(ceilings) > 0; i++ {
		id, _ := counts[i].Subject.Link()
		if ceiling, isDue := ceilings[id]; isDue {
			leaders = append(leaders, leader{id: id, count: &counts[i], ceiling: ceiling})
			delete(ceilings, id)
		}
	}
	const head = "INSERT INTO duan_leaders (id, owner, campaign, place)"
	_, err := insertRows(ctx, tx, head, s.overwrite("id", "owner", "campaign", "place"), leaders, func(a args, l leader) args {
		return append(a, raw(l.id), int64(l.count.Owner), int64(l.count.Campaign), -l.ceiling)
	})
	return err
}

// RankTotals implements store.Counts.
func (s *Store) RankTotals(ctx context.Context, after store.ID) (next store.ID, err error) {
	const query = "SELECT id, clicks FROM duan_totals WHERE id > ? ORDER BY id LIMIT ?"
	page, err := s.readCandidates(ctx, query, args{raw(after), rankingStep})
	if err != nil {
		return "", err
	}
	if len(page) == rankingStep {
		next = page[len(page)-1].ID
	}
	var counts []store.Count
	for _, c := range page {
		if c.Clicks <= 1 {
			continue
		}
		err := eachCount(ctx, s.scans, selectCounts+"subject = ? ORDER BY quarter DESC LIMIT 1", args{raw(store.LinkSubject(c.ID))},
			func(latest store.Count) { counts = append(counts, latest.Emptied()) })
		if err != nil {
			return "", err
		}
	}
	if len(counts) == 0 {
		return next, nil
	}
	return next, s.transact(ctx, func(tx querier) error {
		totals, _, err := s.growTotals(ctx, tx, growthOf(counts)) // This adds nothing, and locks them.
		if err != nil {
			return err
		}
		ceilings := make(map[store.ID]int64)
		for id, total := range totals {
			ceilings[id] = ceilingOf(total.Clicks)
		}
		return s.putLeaders(ctx, tx, counts, ceilings)
	})
}

// readCandidates reads rows of an id and a number of clicks.
func (s *Store) readCandidates(ctx context.Context, query string, a args) (page []store.Ranked, err error) {
	err = eachRow(ctx, s.scans, query, a, func(rows *sql.Rows) error {
		var id []byte
		var clicks int64
		err := rows.Scan(&id, &clicks)
		page = append(page, store.Ranked{ID: store.ID(id), Total: tally.Total{Clicks: clicks}})
		return err
	})
	return page, err
}

// Top implements store.Counts.
func (s *Store) Top(ctx context.Context, q store.TopQuery) ([]store.Ranked, error) {
	if q.AllRanked {
		top, isCertain, err := s.topOfCandidates(ctx, q)
		if isCertain || err != nil {
			return top, err
		}
	}
	return s.sumCounts(ctx, q, "loose IN (0, 1) AND day >= ? AND day < ?", args{int64(q.From.Day()), int64(q.To)})
}

// topOfCandidates tries the leaders, and then the links with one click.
func (s *Store) topOfCandidates(ctx context.Context, q store.TopQuery) (top []store.Ranked, isCertain bool, err error) {
	leaders, a := "SELECT id, -place FROM duan_leaders", args{}
	if q.Campaign != 0 {
		leaders, a = leaders+" WHERE campaign = ?", args{int64(q.Campaign)}
	} else if q.Owner != 0 {
		leaders, a = leaders+" WHERE owner = ?", args{int64(q.Owner)}
	}
	candidates, err := s.readCandidates(ctx, leaders+" ORDER BY place, id LIMIT ?", append(a, maxCandidates))
	if err != nil {
		return nil, false, err
	}
	top, isCertain, err = s.rankCandidates(ctx, q, nil, candidates)
	if err != nil || isCertain || len(candidates) == maxCandidates {
		return top, isCertain, err
	}
	if len(top) == q.Limit && top[q.Limit-1].Clicks > 1 {
		return top, true, nil
	}
	// Only the first totals are looked at, since the query has no index.
	const singles = "SELECT id, clicks FROM duan_totals ORDER BY id LIMIT ?"
	if candidates, err = s.readCandidates(ctx, singles, args{maxCandidates}); err != nil {
		return nil, false, err
	}
	areAll := len(candidates) < maxCandidates
	candidates = slices.DeleteFunc(candidates, func(c store.Ranked) bool { return c.Clicks != 1 })
	top, isCertain, err = s.rankCandidates(ctx, q, top, candidates)
	return top, isCertain || areAll, err
}

// rankCandidates adds to a ranking, and reports whether no link from some candidate on could enter it.
// The candidates are in the ranking's own order, by the most clicks that each can have.
func (s *Store) rankCandidates(ctx context.Context, q store.TopQuery, top, candidates []store.Ranked) (_ []store.Ranked, isCertain bool, err error) {
	for step := firstCandidates; len(candidates) > 0; step *= 2 {
		if len(top) == q.Limit && store.CompareRanks(top[q.Limit-1], candidates[0]) < 0 {
			return top, true, nil
		}
		some := candidates[:min(step, len(candidates))]
		candidates = candidates[len(some):]
		subject := func(c store.Ranked) any { return raw(store.LinkSubject(c.ID)) }
		err := withKeys(some, subject, func(list string, a args) error {
			more, err := s.sumCounts(ctx, q, "subject IN "+list, a)
			top = append(top, more...)
			return err
		})
		if err != nil {
			return nil, false, err
		}
		top = store.Best(top, q.Limit)
	}
	return top, false, nil
}

// sumCounts ranks the links among the counts that meet a condition.
func (s *Store) sumCounts(ctx context.Context, q store.TopQuery, condition string, a args) (top []store.Ranked, err error) {
	query := "SELECT subject, SUM(clicks), SUM(bots) FROM duan_counts WHERE " + condition + " AND quarter >= ? AND quarter < ?"
	a = append(a, int64(q.From), int64(q.To))
	if q.Owner != 0 {
		query, a = query+" AND owner = ?", append(a, int64(q.Owner))
	} else {
		query += " AND owner <> 0" // leaves out the groups
	}
	if q.Channel != "" {
		query, a = query+" AND channel = ?", append(a, raw(q.Channel))
	}
	if q.Campaign != 0 {
		query, a = query+" AND campaign_number = ?", append(a, int64(q.Campaign))
	}
	query += " GROUP BY subject HAVING SUM(clicks) > 0 ORDER BY 2 DESC, 1 LIMIT ?"
	err = eachRow(ctx, s.scans, query, append(a, q.Limit), func(rows *sql.Rows) error {
		var subject sql.RawBytes
		var r store.Ranked
		err := rows.Scan(&subject, &r.Clicks, &r.Bots)
		r.ID, _ = store.Subject(subject).Link()
		top = append(top, r)
		return err
	})
	return top, err
}
