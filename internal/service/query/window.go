package query

import (
	"cmp"
	"context"

	"duan/internal/store"
)

// windowSize is the most links of one owner that a single prefiltered query goes through.
const windowSize = 25_000

// window is a stretch of links that the store searches with the prefilter. Without one, a
// query for a word that no link has would read the whole store.
type window struct {
	// end is the link that follows the window, or nil if the window reaches the oldest link.
	end *store.Row
	// found is set once end is known.
	found bool
}

// holds reports whether the window goes on after a position.
func (w window) holds(p store.Position) bool {
	return w.found && (w.end == nil || isNewer(p, w.end.Position()))
}

// isPassed reports whether a scan has just come to the end of a window.
func (w window) isPassed(p store.Position) bool { return w.found && !w.holds(p) }

// readWindow is Scan.read for a search. It returns a window's end with the window's last
// links, so that the scan moves on even if none of them has passed.
func (sc *Scan) readWindow(ctx context.Context) (rows []*store.Row, last bool, err error) {
	if !sc.window.holds(sc.After) {
		end, err := sc.findWindowEnd(ctx)
		if err != nil {
			return nil, false, err
		}
		sc.window = window{end: end, found: true}
	}
	q := sc.query
	q.Search, q.Option = sc.prefilter, sc.option
	if sc.window.end != nil {
		q.Before = sc.window.end.Position()
	}
	rows, last, err = sc.list(ctx, q)
	if err != nil || !last || sc.window.end == nil {
		return rows, last, err
	}
	sc.Scanned += ScanStep
	return append(rows, sc.window.end), false, nil
}

// findWindowEnd returns the link that comes windowSize after the scan's place. With several
// owners, it is the newest of each one's.
func (sc *Scan) findWindowEnd(ctx context.Context) (end *store.Row, err error) {
	q := sc.query
	q.Skip, q.Limit = windowSize, 1
	for _, q.Owner = range sc.owners.Each() {
		rows, err := sc.service.store.List(ctx, q)
		if err != nil {
			return nil, err
		}
		if len(rows) > 0 && (end == nil || isNewer(rows[0].Position(), end.Position())) {
			end = rows[0]
		}
	}
	return end, nil
}

func isNewer(a, b store.Position) bool {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) > 0
}
