package sqlstore

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"maps"
	"slices"
	"sync"

	"duan/internal/store"
)

// digestIndex finds links by digest on SQLite. In an ordinary index each new link
// would change a page of its own, which costs more than all the rest of a create.
// So a commit only appends its entries to a log, and moves to the index a few
// buckets' worth that have gathered in memory and lie close together.
//
// An entry is always checked against its link. So one that is left over
// or repeated does no harm, and only a missing one would.
type digestIndex struct {
	// inserting is held from before a commit until waiting has advanced.
	inserting sync.Mutex
	// loading guards waiting, which is nil until it is first needed, so that
	// reading the log does not hold up the first redirect.
	loading sync.Mutex
	waiting *waiting
}

func (x *digestIndex) load(ctx context.Context, q querier) (*waiting, error) {
	x.loading.Lock()
	defer x.loading.Unlock()
	if x.waiting != nil {
		return x.waiting, nil
	}
	w := new(waiting)
	var fresh []entry
	err := eachRow(ctx, q, "SELECT count, entries FROM digest_log ORDER BY count", nil, func(rows *sql.Rows) error {
		var count int64
		var list sql.RawBytes
		if err := rows.Scan(&count, &list); err != nil {
			return err
		}
		fresh = slices.AppendSeq(fresh[:0], entries(list).all())
		before := count - int64(len(fresh))
		if w.count != 0 && w.count != before {
			return errDamagedLog
		}
		w.count = before
		w.advance(fresh)
		return nil
	})
	if err == nil {
		x.waiting = w
	}
	return w, err
}

// Insert implements store.Links.
func (s *SQLite) Insert(ctx context.Context, rows []*store.Row) ([]bool, error) {
	return s.InsertWithHints(ctx, rows, make([]bool, len(rows)))
}

// InsertWithHints implements store.SingleNode.
func (s *SQLite) InsertWithHints(ctx context.Context, rows []*store.Row, unseen []bool) ([]bool, error) {
	s.digests.inserting.Lock()
	defer s.digests.inserting.Unlock()
	w, err := s.digests.load(ctx, s.lookups)
	if err != nil {
		return nil, err
	}
	var stored []bool
	fresh := make([]entry, 0, len(rows))
	err = s.transact(ctx, func(tx querier) (err error) {
		if stored, err = s.insertWithFreeDigests(ctx, tx, w, rows, unseen); err != nil {
			return err
		}
		for i, r := range rows {
			if stored[i] && r.Digest.Destination != 0 {
				fresh = append(fresh, entryOf(r))
			}
		}
		return logEntries(ctx, tx, w, fresh)
	})
	if err != nil {
		return nil, err
	}
	w.advance(fresh)
	return stored, nil
}

// insertWithFreeDigests does the work of a unique index. Of rows that share a
// digest it tries one at a time, since the first may be refused for another cause.
func (s *SQLite) insertWithFreeDigests(ctx context.Context, tx querier, w *waiting, rows []*store.Row, unseen []bool) ([]bool, error) {
	doubtful := make(map[store.Digest]bool)
	todo := make([]int, len(rows))
	for i, r := range rows {
		if todo[i] = i; r.Digest.Request != 0 && !unseen[i] {
			doubtful[r.Digest] = true
		}
	}
	held, err := holders(ctx, tx, w, slices.Collect(maps.Keys(doubtful)))
	stored := make([]bool, len(rows))
	for err == nil && len(todo) > 0 {
		var later []int
		trying, places := make([]*store.Row, 0, len(todo)), make([]int, 0, len(todo))
		tried := make(map[store.Digest]bool)
		for _, i := range todo {
			switch r := rows[i]; {
			case held[r.Digest] != nil && !held[r.Digest].Same(r):
			case tried[r.Digest]:
				later = append(later, i)
			default:
				if trying, places = append(trying, r), append(places, i); doubtful[r.Digest] {
					tried[r.Digest] = true
				}
			}
		}
		var inserted []bool
		inserted, err = s.insert(ctx, tx, trying)
		for i, ok := range inserted {
			if stored[places[i]] = ok; ok && doubtful[trying[i].Digest] {
				held[trying[i].Digest] = trying[i]
			}
		}
		todo = later
	}
	return stored, err
}

func logEntries(ctx context.Context, tx querier, w *waiting, fresh []entry) error {
	if len(fresh) == 0 {
		return nil
	}
	var list entries
	for _, e := range fresh {
		list = list.with(e)
	}
	count := w.count + int64(len(fresh))
	if _, err := tx.ExecContext(ctx, "INSERT INTO digest_log (count, entries) VALUES (?, ?)", count, []byte(list)); err != nil {
		return err
	}
	if count/sweepStep == w.count/sweepStep {
		return nil
	}
	if err := indexEntries(ctx, tx, w.due(fresh)); err != nil {
		return err
	}
	_, err := tx.ExecContext(ctx, "DELETE FROM digest_log WHERE count <= ?", count-sweepLength)
	return err
}

func indexEntries(ctx context.Context, tx querier, due []entry) error {
	slices.SortFunc(due, func(a, b entry) int { return cmp.Compare(a.hint, b.hint) })
	_, err := insertRows(ctx, tx, "INSERT OR IGNORE INTO digests (hint, id)", "", due, func(a args, e entry) args {
		return append(a, int64(e.hint), e.id)
	})
	return err
}

// holders reads memory before the index, since that is the way entries move.
func holders(ctx context.Context, q querier, w *waiting, digests []store.Digest) (map[store.Digest]*store.Row, error) {
	var ids []store.ID
	for _, d := range digests {
		ids = w.find(ids, hintOf(d), hintOf(d))
	}
	err := withKeys(digests, func(d store.Digest) any { return int64(hintOf(d)) }, func(list string, a args) error {
		return eachRow(ctx, q, "SELECT id FROM digests WHERE hint IN "+list, a, func(rows *sql.Rows) error {
			var id sql.RawBytes
			err := rows.Scan(&id)
			ids = append(ids, store.ID(id))
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	rows, err := getLinks(ctx, q, ids)
	held := make(map[store.Digest]*store.Row, len(rows))
	for _, r := range rows {
		if r != nil && r.Digest.Request != 0 {
			held[r.Digest] = r
		}
	}
	return held, err
}

// ByDigests implements store.Links.
func (s *SQLite) ByDigests(ctx context.Context, digests []store.Digest) ([]*store.Row, error) {
	w, err := s.digests.load(ctx, s.lookups)
	if err != nil {
		return nil, err
	}
	held, err := holders(ctx, s.lookups, w, digests)
	return store.InOrder(digests, held), err
}

// List implements store.Links.
func (s *SQLite) List(ctx context.Context, q store.Query) ([]*store.Row, error) {
	if q.Destination == 0 {
		return s.Store.List(ctx, q)
	}
	w, err := s.digests.load(ctx, s.lookups)
	if err != nil {
		return nil, err
	}
	// One destination can have every waiting entry, which takes megabytes to quote.
	select {
	case s.listing <- struct{}{}:
		defer func() { <-s.listing }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	first := hintOf(store.Digest{Destination: q.Destination})
	last := first | requestMask
	// There may be more of these than a statement takes arguments.
	quoted := []byte(`[""`) // no link has the empty id
	for _, id := range w.find(nil, first, last) {
		quoted = append(hex.AppendEncode(append(quoted, `,"`...), []byte(id)), '"')
	}
	const query = selectLinks + " WHERE l.destination = ? AND l.id IN" +
		" (SELECT id FROM digests WHERE hint BETWEEN ? AND ? UNION ALL SELECT unhex(value) FROM json_each(?))"
	return s.page(ctx, q, query, args{q.Destination, int64(first), int64(last), string(quoted) + "]"})
}
