package links

import (
	"context"
	"slices"
	"strings"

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
	scanStep   = 1000
)

// scan is a filter split into the index that narrows it most, and a test that
// each link read from that index must pass.
type scan struct {
	service *Service
	filter  link.Filter
	owner   link.Owner
	words   []string
	// withDeleted includes deleted links although the filter names no status.
	withDeleted bool
	query       store.Query
	finished    bool
}

func (s *Service) newScan(actor accounts.Actor, filter link.Filter) (_ *scan, err error) {
	if err := actor.May(accounts.Read); err != nil {
		return nil, err
	}
	if filter.LongURL != "" {
		if filter.LongURL, err = link.CleanURL(filter.LongURL, s.Schemes); err != nil {
			return nil, err
		}
	}
	if filter.Tag, err = link.CleanText("tag", filter.Tag, link.MaxLabel); err != nil {
		return nil, err
	}
	if filter.Channel, err = link.CleanText("channel", filter.Channel, link.MaxLabel); err != nil {
		return nil, err
	}
	if clean, err := link.CleanURL(filter.Search, s.Schemes); err == nil {
		if ref, own := s.Site.Parse(clean); own {
			filter.Search = ref.Code
		}
	}
	sc := &scan{service: s, filter: filter, owner: actor.Owners(), words: strings.Fields(strings.ToLower(filter.Search))}
	switch {
	case filter.LongURL != "" && s.indexed:
		sc.query.Destination = s.digester.destination(filter.LongURL)
	case filter.Tag != "":
		sc.query.Tag = filter.Tag
	case filter.Channel != "":
		sc.query.Channel = filter.Channel
	default:
		sc.query.Owner = sc.owner
	}
	return sc, nil
}

// next reads up to step links, and returns up to want that match.
func (sc *scan) next(ctx context.Context, step, want int) ([]*store.Row, error) {
	sc.query.Limit = step
	rows, err := sc.service.Store.List(ctx, sc.query)
	if err != nil {
		return nil, err
	}
	matches := rows[:0]
	for _, row := range rows {
		if sc.matches(&row.Link) {
			if len(matches) == want {
				return matches, nil
			}
			matches = append(matches, row)
		}
		sc.query.After = row.Position()
	}
	sc.finished = len(rows) < step
	return matches, nil
}

func (sc *scan) matches(l *link.Link) bool {
	f := &sc.filter
	switch {
	case sc.owner != 0 && l.Owner != sc.owner,
		f.LongURL != "" && l.LongURL != f.LongURL,
		f.Channel != "" && l.Channel != f.Channel,
		f.Tag != "" && !slices.Contains(l.Tags, f.Tag),
		f.Status == "" && l.Deleted && !sc.withDeleted,
		f.Status != "" && sc.service.status(l) != f.Status:
		return false
	case len(sc.words) == 0:
		return true
	}
	text := strings.ToLower(l.Code + " " + l.LongURL + " " + l.Title + " " + l.Channel + " " + strings.Join(l.Tags, " "))
	return !slices.ContainsFunc(sc.words, func(word string) bool { return !strings.Contains(text, word) })
}

// Walk passes all the actor's links that match to visit, some at a time and
// newest first. Deleted links are among them if the filter names no status.
func (s *Service) Walk(ctx context.Context, actor accounts.Actor, filter link.Filter, visit func([]*store.Row) error) error {
	sc, err := s.newScan(actor, filter)
	if err != nil {
		return err
	}
	for sc.withDeleted = true; !sc.finished; {
		rows, err := sc.next(ctx, scanStep, scanStep)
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
	sc, err := s.newScan(actor, filter)
	if err != nil {
		return link.Page{}, err
	}
	if limit < 1 || limit > MaxPage {
		return link.Page{}, fault.BadLimit(MaxPage)
	}
	if sc.query.After, err = s.cursors.read(cursor); err != nil {
		return link.Page{}, err
	}
	var rows []*store.Row
	for scanned, step := 0, limit+1; !sc.finished && len(rows) < limit && scanned < maxScanned; step = scanStep {
		more, err := sc.next(ctx, step, limit-len(rows))
		if err != nil {
			return link.Page{}, err
		}
		rows, scanned = append(rows, more...), scanned+step
	}
	var page link.Page
	if !sc.finished {
		page.Next = s.cursors.write(sc.query.After)
	}
	page.Links, err = s.Views(ctx, rows...)
	return page, err
}
