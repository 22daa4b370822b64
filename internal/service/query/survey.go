package query

import (
	"cmp"
	"context"
	"slices"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const (
	// MaxMatches is the most links that a survey finds, unless it has a Limit.
	MaxMatches = 10_000
	// MaxSurveyed is the most links that a survey reads to find them.
	MaxSurveyed = 100_000
)

// Survey asks for links all at once, for a caller who needs their number and not a cursor.
type Survey struct {
	Filter link.Filter
	// From and Until, if set, bound when the links were made. Until is the first moment left out.
	From, Until time.Time
	// Keep, if set, is a further test that each link must pass.
	Keep func(*link.Link) bool
	// Limit, if set, takes the place of MaxMatches.
	Limit int
	// Reads, if set, lowers MaxSurveyed.
	Reads int
}

// Matches are the links that a survey found, newest first.
type Matches struct {
	// Capped is set if the survey ended at a limit, so that older links may match too.
	Capped bool
	// Reads is how many links were read.
	Reads int

	service        *Service
	ids            []store.ID
	importedClicks []int64
}

// Survey finds the newest of the actor's links that match, as List would.
func (s *Service) Survey(ctx context.Context, actor accounts.Actor, survey Survey) (*Matches, error) {
	sc, err := s.Scan(ctx, actor, survey.Filter)
	if err != nil {
		return nil, err
	}
	if !survey.Until.IsZero() {
		const belowEveryID = "\x01"
		sc.After = store.Position{CreatedAt: survey.Until.UTC(), ID: belowEveryID}
	}
	reads := min(cmp.Or(survey.Reads, MaxSurveyed), MaxSurveyed)
	found := &Matches{service: s}
	for !sc.Finished && !found.Capped {
		// One link more than may be read tells whether those were all.
		step := min(ScanStep, reads+1-sc.Scanned)
		rows, err := sc.Next(ctx, step, step)
		if err != nil {
			return nil, err
		}
		found.add(rows, &survey)
		sc.Finished = sc.Finished || sc.After.CreatedAt.Before(survey.From)
		found.Capped = found.Capped || !sc.Finished && sc.Scanned > reads
	}
	found.Reads = sc.Scanned
	return found, nil
}

func (m *Matches) add(rows []*store.Row, survey *Survey) {
	for _, row := range rows {
		if row.CreatedAt.Before(survey.From) || survey.Keep != nil && !survey.Keep(&row.Link) {
			continue
		}
		if len(m.ids) == cmp.Or(survey.Limit, MaxMatches) {
			m.Capped = true
			return
		}
		m.ids = append(m.ids, row.ID)
		m.importedClicks = append(m.importedClicks, row.ImportedClicks)
	}
}

// Len returns how many links were found.
func (m *Matches) Len() int { return len(m.ids) }

// Reverse puts the oldest first.
func (m *Matches) Reverse() {
	slices.Reverse(m.ids)
	slices.Reverse(m.importedClicks)
}

// Views shows the links from one place up to another, less any deleted since the survey.
func (m *Matches) Views(ctx context.Context, from, to int) ([]link.View, error) {
	var views []link.View
	for some := range slices.Chunk(m.ids[from:to], lookedUpAtOnce) {
		rows, err := m.service.store.GetMany(ctx, some)
		if err != nil {
			return nil, err
		}
		rows = slices.DeleteFunc(rows, func(row *store.Row) bool { return row == nil || row.Deleted })
		more, err := m.service.links.Views(ctx, rows...)
		if err != nil {
			return nil, err
		}
		views = append(views, more...)
	}
	return views, nil
}

// Visits is the total of one link or of several, as a link.View has it.
type Visits struct{ Clicks, Bots, ImportedClicks int64 }

// EachVisits returns the total of each link in turn.
func (m *Matches) EachVisits(ctx context.Context) ([]Visits, error) {
	each := make([]Visits, 0, len(m.ids))
	for some := range slices.Chunk(m.ids, ScanStep) {
		totals, err := m.service.store.Totals(ctx, some)
		if err != nil {
			return nil, err
		}
		for _, total := range totals {
			each = append(each, Visits{Clicks: total.Clicks, Bots: total.Bots, ImportedClicks: m.importedClicks[len(each)]})
		}
	}
	return each, nil
}

// Visits adds up the totals of all the links.
func (m *Matches) Visits(ctx context.Context) (sum Visits, err error) {
	each, err := m.EachVisits(ctx)
	for _, v := range each {
		sum.Clicks += v.Clicks
		sum.Bots += v.Bots
		sum.ImportedClicks += v.ImportedClicks
	}
	return sum, err
}
