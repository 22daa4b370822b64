package query

import (
	"context"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const (
	// DefaultPage is how many links a page holds unless told otherwise.
	DefaultPage = 50
	// MaxPage is the most links that a page holds.
	MaxPage = 1000
	// maxScanned bounds the links read for one page of a filtered list.
	maxScanned = 12_000
	// ScanStep is how many links to read from the store at a time.
	ScanStep = 1000
)

// Scan is a filter split into the index that narrows it most, and a test that
// each link read from that index must pass.
type Scan struct {
	// WithDeleted includes deleted links among the results.
	WithDeleted bool
	// After is the last link that was read. Set it to go on from there.
	After store.Position
	// Scanned counts the links that were read, matching or not.
	Scanned int
	// Finished is set once no link is left.
	Finished bool

	service    *Service
	conditions []condition
	// words are those that all conditions search for.
	words []string
	// needsTotals is set if a condition asks whether links were clicked.
	needsTotals bool
	query       store.Query
	// owners is set if it is their index that the query reads.
	owners accounts.Owners
	// fitting is how many links are likely to fit in store.PageBytes. A server sends
	// all that it is asked for, though the store stops reading.
	fitting int
}

// Scan starts to read the actor's links that match a filter.
func (s *Service) Scan(ctx context.Context, actor accounts.Actor, filter link.Filter) (*Scan, error) {
	if err := actor.May(accounts.Read); err != nil {
		return nil, err
	}
	sc := &Scan{service: s, fitting: ScanStep + 1}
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
		sc.words = append(sc.words, c.words...)
		sc.WithDeleted = sc.WithDeleted || c.Status == link.StatusDeleted
		sc.needsTotals = sc.needsTotals || c.Clicked != ""
	}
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
	sc.query.Limit = min(step, sc.fitting)
	sc.query.Bytes = store.PageBytes
	rows, err := sc.read(ctx)
	if err != nil {
		return nil, err
	}
	full := sc.query.Full(store.SizeOf(rows))
	sc.fitting = min(2*sc.fitting, ScanStep+1)
	if full {
		sc.fitting = len(rows)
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
	sc.Finished = !full && len(rows) < sc.query.Limit
	return matches, nil
}

func (sc *Scan) read(ctx context.Context) ([]*store.Row, error) {
	if len(sc.owners) > 1 {
		return store.ListOwners(ctx, sc.service.store, sc.owners, sc.query)
	}
	query := sc.query
	query.Owner = sc.owners.Only()
	return sc.service.store.List(ctx, query)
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

// Walk passes all the actor's links that match to visit, some at a time and
// newest first. Deleted links are among them if the filter names no status.
func (s *Service) Walk(ctx context.Context, actor accounts.Actor, filter link.Filter, visit func([]*store.Row) error) error {
	sc, err := s.Scan(ctx, actor, filter)
	if err != nil {
		return err
	}
	for sc.WithDeleted = true; !sc.Finished; {
		rows, err := sc.Next(ctx, ScanStep, ScanStep)
		if err == nil && len(rows) > 0 {
			err = visit(rows)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// List returns a page of the actor's links, newest first. Deleted links appear
// only if the filter asks for that status.
func (s *Service) List(ctx context.Context, actor accounts.Actor, filter link.Filter, cursor string, limit int) (link.Page, error) {
	sc, err := s.Scan(ctx, actor, filter)
	if err != nil {
		return link.Page{}, err
	}
	if limit < 1 || limit > MaxPage {
		return link.Page{}, fault.BadLimit(MaxPage)
	}
	if sc.After, err = s.cursors.read(cursor); err != nil {
		return link.Page{}, err
	}
	var rows []*store.Row
	for step := limit + 1; !sc.Finished && sc.Scanned < maxScanned; step = ScanStep {
		more, err := sc.Next(ctx, step, limit-len(rows))
		if err != nil {
			return link.Page{}, err
		}
		rows = append(rows, more...)
		if len(rows) == limit || store.SizeOf(rows) >= store.PageBytes {
			break
		}
	}
	var page link.Page
	if !sc.Finished {
		page.Next = s.cursors.write(sc.After)
	}
	page.Links, err = s.links.Views(ctx, rows...)
	return page, err
}
