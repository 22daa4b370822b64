// Package stats answers questions about clicks. It reads sums and never single
// visits. Every number in an answer comes from one pass over the same sums, so
// the total, the series and the breakdowns always agree.
package stats

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// MaxTop is the most links in a ranking.
const MaxTop = 1000

// Service reads statistics. It is safe for concurrent use.
type Service struct {
	Store    store.Store
	Links    *links.Service
	Accounts *accounts.Accounts
	Now      func() time.Time
}

func (s *Service) calendar(ctx context.Context, period Period) (*calendar, error) {
	d, err := loadDays(ctx, s.Store)
	if err != nil {
		return nil, err
	}
	return newCalendar(period, s.Now(), d)
}

// reading returns the span to read, which for an open calendar is all the past.
func (c *calendar) reading() store.Span {
	if c.open {
		return store.Span{To: c.To}
	}
	return c.Span
}

// OfLink returns the statistics of one link.
func (s *Service) OfLink(ctx context.Context, actor accounts.Actor, ref link.Ref, period Period) (Report, error) {
	row, err := s.Links.Find(ctx, actor, ref)
	if err != nil {
		return Report{}, err
	}
	c, err := s.calendar(ctx, period)
	if err != nil {
		return Report{}, err
	}
	sum := newSum(c)
	if err := s.Store.ReadCounts(ctx, []store.Subject{store.LinkSubject(row.ID)}, c.reading(), sum.add); err != nil {
		return Report{}, err
	}
	return sum.report()
}

// selection is a filter made ready for the store's sums.
type selection struct {
	*calendar
	// owner is 0 for all owners.
	owner             link.Owner
	channel, campaign string
}

func (s *Service) selection(
	ctx context.Context, actor accounts.Actor, group link.Filter, period Period,
) (chosen selection, err error) {
	if err := actor.May(accounts.Read); err != nil {
		return chosen, err
	}
	if chosen.channel, err = link.CleanText("channel", group.Channel, link.MaxLabel); err != nil {
		return chosen, err
	}
	if chosen.campaign, err = link.CleanText("campaign", group.Campaign, link.MaxLabel); err != nil {
		return chosen, err
	}
	if chosen.owner, err = s.Accounts.Visible(ctx, actor, group.Owner); err != nil {
		return chosen, err
	}
	chosen.calendar, err = s.calendar(ctx, period)
	return chosen, err
}

// OfGroup returns the statistics of the actor's links that match. The store keeps
// sums for each owner, channel and campaign. Tags and destinations can change, so
// theirs are added up from their current links.
func (s *Service) OfGroup(ctx context.Context, actor accounts.Actor, group link.Filter, period Period) (Report, error) {
	chosen, err := s.selection(ctx, actor, group, period)
	if err != nil {
		return Report{}, err
	}
	sum := newSum(chosen.calendar)
	if group.OnlyGroups() {
		err = s.readGroups(ctx, chosen, sum.add)
	} else {
		err = s.readLinks(ctx, actor, group, chosen.reading(), sum.add)
	}
	if err != nil {
		return Report{}, err
	}
	return sum.report()
}

// readLinks passes the counts of the links that match to visit, one at a time. It
// reads the counts of some links while it finds the next.
func (s *Service) readLinks(
	ctx context.Context, actor accounts.Actor, filter link.Filter, span store.Span, visit func(store.Count),
) error {
	const countReaders = 2
	reading, ctx := errgroup.WithContext(ctx)
	reading.SetLimit(countReaders)
	var visiting sync.Mutex
	inTurn := func(c store.Count) {
		visiting.Lock()
		defer visiting.Unlock()
		visit(c)
	}
	err := s.Links.Walk(ctx, actor, filter, func(rows []*store.Row) error {
		subjects := subjectsOf(rows)
		reading.Go(func() error { return s.Store.ReadCounts(ctx, subjects, span, inTurn) })
		return nil
	})
	return cmp.Or(reading.Wait(), err)
}

func (s *Service) readGroups(ctx context.Context, chosen selection, visit func(store.Count)) error {
	if chosen.campaign == "" {
		subject := store.GroupSubject(chosen.owner, chosen.channel)
		return s.Store.ReadCounts(ctx, []store.Subject{subject}, chosen.reading(), visit)
	}
	var subjects []store.Subject
	query := store.PartQuery{Owner: chosen.owner, Name: chosen.campaign}
	err := store.EachPart(ctx, s.Store, query, func(part store.CampaignPart) bool {
		if chosen.channel == "" || part.Channel == chosen.channel {
			subjects = append(subjects, part.Key().Subject())
		}
		return true
	})
	if err != nil || len(subjects) == 0 {
		return err
	}
	return s.Store.ReadCounts(ctx, subjects, chosen.reading(), visit)
}

func subjectsOf(rows []*store.Row) []store.Subject {
	subjects := make([]store.Subject, len(rows))
	for i, row := range rows {
		subjects[i] = store.LinkSubject(row.ID)
	}
	return subjects
}

// Top returns the most clicked links of a period, which without a from is the
// last 30 days.
func (s *Service) Top(ctx context.Context, actor accounts.Actor, group link.Filter, period Period, limit int) (Ranking, error) {
	chosen, err := s.selection(ctx, actor, group, period)
	if err != nil {
		return Ranking{}, err
	}
	if limit < 1 || limit > MaxTop {
		return Ranking{}, fault.BadLimit(MaxTop)
	}
	var top []store.Ranked
	if group.OnlyGroups() {
		top, err = s.Store.Top(ctx, store.TopQuery{
			Span: chosen.Span, Owner: chosen.owner, Channel: chosen.channel, Campaign: store.NumberOf(chosen.campaign), Limit: limit,
		})
	} else {
		top, err = s.rank(ctx, actor, group, chosen.Span, limit)
	}
	if err != nil {
		return Ranking{}, err
	}
	top, rows, err := s.withLinks(ctx, actor, top)
	if err != nil {
		return Ranking{}, err
	}
	views, err := s.Links.Views(ctx, rows...)
	ranking := Ranking{Covered: chosen.covered(), Links: make([]Ranked, len(views))}
	for i, view := range views {
		ranking.Links[i] = Ranked{Link: view, Clicks: top[i].Clicks, Bots: top[i].Bots}
	}
	return ranking, err
}

// withLinks returns the part of a ranking whose links the actor sees, and those
// links. A store that format 1 restored can hold the clicks of a link that it has
// lost, or whose alias someone else has taken since.
func (s *Service) withLinks(
	ctx context.Context, actor accounts.Actor, top []store.Ranked,
) (kept []store.Ranked, rows []*store.Row, err error) {
	for _, ranked := range top {
		row, err := s.Store.Get(ctx, ranked.ID)
		if errors.Is(err, store.ErrNotFound) {
			continue
		} else if err != nil {
			return nil, nil, err
		}
		if actor.Sees(row.Owner) {
			kept = append(kept, ranked)
			rows = append(rows, row)
		}
	}
	return kept, rows, nil
}

func (s *Service) rank(ctx context.Context, actor accounts.Actor, group link.Filter, span store.Span, limit int) (top []store.Ranked, err error) {
	err = s.Links.Walk(ctx, actor, group, func(rows []*store.Row) error {
		totals := make(map[store.Subject]tally.Total)
		err := s.Store.ReadCounts(ctx, subjectsOf(rows), span, func(c store.Count) {
			t := totals[c.Subject]
			totals[c.Subject] = tally.Total{Clicks: t.Clicks + c.Clicks, Bots: t.Bots + c.Bots}
		})
		for subject, total := range totals {
			if id, _ := subject.Link(); total.Clicks > 0 {
				top = append(top, store.Ranked{ID: id, Total: total})
			}
		}
		slices.SortFunc(top, func(a, b store.Ranked) int { return cmp.Or(cmp.Compare(b.Clicks, a.Clicks), cmp.Compare(a.ID, b.ID)) })
		top = top[:min(len(top), limit)]
		return err
	})
	return top, err
}

// MergeOld merges into days the quarters of an hour that no report reads any
// more. It leaves a day's margin for nodes whose clocks are behind.
func (s *Service) MergeOld(ctx context.Context) error {
	d, err := loadDays(ctx, s.Store)
	if err != nil {
		return err
	}
	return s.Store.MergeDays(ctx, d.mergedBefore(s.Now().Add(-24*time.Hour)), d.start)
}
