package query

import (
	"cmp"
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// ScanStep is how many links to read from the store at a time.
const ScanStep = 1000

// Scan is a filter split into the index that narrows it most, and a test that
// each link read from that index must pass.
type Scan struct {
	// WithDeleted includes deleted links among the results.
	WithDeleted bool
	// After is the last link that was read. Set it to go on from there.
	After store.Position
	// Scanned counts the links that were read, matching or not. A window of a search counts as one ScanStep more.
	Scanned int
	// Finished is set once no link is left.
	Finished bool

	service    *Service
	conditions []condition
	// prefilter is that of all conditions' words, and window the links that it is being applied to.
	prefilter store.Prefilter
	window    window
	// option is the store.Query.Option of a status, which is applied as the prefilter is.
	option string
	// needsTotals is set if a condition asks whether links were clicked.
	needsTotals bool
	query       store.Query
	// owners is set if it is their index that the query reads.
	owners accounts.Owners
	// likelyToFit is about how many links fit in store.PageBytes. Asking for more would
	// waste the network, since a database sends them all even if the store stops reading.
	likelyToFit int
}

// Scan starts to read the actor's links that match a filter.
func (s *Service) Scan(ctx context.Context, actor accounts.Actor, filter link.Filter) (*Scan, error) {
	if err := actor.May(accounts.Read); err != nil {
		return nil, err
	}
	sc := &Scan{service: s, likelyToFit: ScanStep + 1}
	var words link.SearchWords
	for i, part := range filter.Parts() {
		// The first part alone is narrowed to the actor's links if it names nobody's.
		var owners accounts.Owners
		var err error
		if i == 0 || part.Whose != (link.Whose{}) {
			if owners, err = s.accounts.Visible(ctx, actor, part.Whose); err != nil {
				return nil, err
			}
		}
		c, err := s.newCondition(part, owners)
		if err != nil {
			return nil, err
		}
		sc.conditions = append(sc.conditions, c)
		words = append(words, c.words...)
		sc.WithDeleted = sc.WithDeleted || c.Status == link.StatusDeleted
		sc.option = cmp.Or(sc.option, c.Status.StoredMark())
		sc.needsTotals = sc.needsTotals || c.Clicked != ""
	}
	sc.prefilter = store.NewPrefilter(words)
	switch first := sc.conditions[0]; {
	case first.ExternalID != "":
		sc.query.ExternalID = first.ExternalID
	case first.LongURL != "" && s.links.Indexed:
		sc.query.Destination = s.links.Digester.Destination(first.LongURL)
	case first.Campaign != "":
		sc.query.Campaign = first.Campaign
	case first.Tag != "":
		sc.query.Tag = first.Tag
	case first.Channel != "":
		sc.query.Channel = first.Channel
	default:
		sc.owners = first.owners
	}
	return sc, nil
}

// Next reads up to step links, and returns up to want that match.
func (sc *Scan) Next(ctx context.Context, step, want int) ([]*store.Row, error) {
	sc.query.After = sc.After
	sc.query.Limit = min(step, sc.likelyToFit)
	sc.query.Bytes = store.PageBytes
	rows, last, err := sc.read(ctx)
	if err != nil {
		return nil, err
	}
	sc.likelyToFit = min(2*sc.likelyToFit, ScanStep+1)
	if sc.query.Full(store.SizeOf(rows)) {
		sc.likelyToFit = len(rows)
	}
	sc.Scanned += len(rows)
	matching, err := sc.test(ctx, rows)
	if err != nil {
		return nil, err
	}
	matches := rows[:0]
	for i, row := range rows {
		if matching[i] {
			if len(matches) == want {
				return matches, nil
			}
			matches = append(matches, row)
		}
		sc.After = row.Position()
	}
	sc.Finished = last
	return matches, nil
}

// read returns the next links to test, and whether they are the last.
func (sc *Scan) read(ctx context.Context) (rows []*store.Row, last bool, err error) {
	// The first read fills the page of a common word, with no need to find a window.
	if (len(sc.prefilter) > 0 || sc.option != "") && sc.Scanned > 0 {
		return sc.readWindow(ctx)
	}
	return sc.list(ctx, sc.query)
}

// list asks the store, and reports whether the query has no further links.
func (sc *Scan) list(ctx context.Context, q store.Query) (rows []*store.Row, last bool, err error) {
	if len(sc.owners) > 1 {
		rows, err = store.ListOwners(ctx, sc.service.store, sc.owners, q)
	} else {
		q.Owner = sc.owners.Only()
		rows, err = sc.service.store.List(ctx, q)
	}
	return rows, len(rows) < q.Limit && !q.Full(store.SizeOf(rows)), err
}

// test reports for each row whether it meets all conditions.
func (sc *Scan) test(ctx context.Context, rows []*store.Row) ([]bool, error) {
	matching := make([]bool, len(rows))
	for i, row := range rows {
		matching[i] = sc.Matches(&row.Link)
	}
	if !sc.needsTotals {
		return matching, nil
	}
	totals, err := sc.service.store.Totals(ctx, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	for i, row := range rows {
		for _, c := range sc.conditions {
			matching[i] = matching[i] && c.Clicked.Matches(totals[i].Clicks+row.ImportedClicks)
		}
	}
	return matching, nil
}

// Owners returns those whose links the scan covers, or nil for everyone.
func (sc *Scan) Owners() accounts.Owners { return sc.conditions[0].owners }

// Matches tests a link against all of the filter but Clicked.
func (sc *Scan) Matches(l *link.Link) bool {
	if l.Deleted && !sc.WithDeleted {
		return false
	}
	for i := range sc.conditions {
		if !sc.service.meets(l, &sc.conditions[i]) {
			return false
		}
	}
	return true
}
