package webhooks

import (
	"context"
	"fmt"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/money"
	"duan/internal/link"
	"duan/internal/service/stats"
	"duan/internal/store/outbox"
	"duan/internal/store/sequence"
)

// WeeklySummary is the type of event that is due each Monday at summaryHour.
const WeeklySummary outbox.Type = "summary.weekly"

const (
	summaryHour      = 9
	summaryCampaigns = 3
	week             = 7 * 24 * time.Hour
)

// firstMonday is the day of position 0.
var firstMonday = time.Date(1970, time.January, 5, 0, 0, 0, 0, time.UTC)

// Summary is the item of summary.weekly.
type Summary struct {
	ID   string    `json:"id"`
	Time time.Time `json:"time"`
	// From is the week's first moment, and To the first after it.
	From time.Time `json:"from"`
	To   time.Time `json:"to"`
	Team string    `json:"team,omitempty"`
	Filter
	Comparison
	Campaigns []CampaignSummary `json:"campaigns"`
}

// CampaignSummary is one of a week's most clicked campaigns.
type CampaignSummary struct {
	Name string `json:"name"`
	Comparison
}

// Comparison is a week beside the one before.
type Comparison struct {
	Week       Figures `json:"week"`
	WeekBefore Figures `json:"weekBefore"`
}

// Figures are the results of a week.
type Figures struct {
	Clicks      int64      `json:"clicks"`
	Conversions int64      `json:"conversions"`
	Revenue     money.Sums `json:"revenue,omitempty"`
}

// summaryQueue is a queue that stores nothing: each Monday is a position, whose item is
// made when it is read. So summaries have the same lease and retries as other events.
type summaryQueue struct {
	stats *stats.Service
	zone  func() *time.Location
	now   func() time.Time
}

func (q summaryQueue) End(ctx context.Context) (sequence.Position, error) {
	return q.Seek(ctx, q.now())
}

func (q summaryQueue) Seek(_ context.Context, after time.Time) (sequence.Position, error) {
	local := after.In(q.zone())
	onTheClock := time.Date(local.Year(), local.Month(), local.Day(), local.Hour()-summaryHour, 0, 0, 0, time.UTC)
	return sequence.Position(onTheClock.Sub(firstMonday)/week + 1), nil
}

func (summaryQueue) trim(context.Context, sequence.Position) error { return nil }

func (q summaryQueue) read(ctx context.Context, wanted stretch, to audience, _ int) (batch, error) {
	b := batch{stretch: stretch{From: wanted.From, To: min(wanted.From+1, wanted.To)}}
	if b.To <= b.From {
		return b, nil
	}
	var err error
	b.items, err = q.items(ctx, to, b.From, fmt.Sprintf("%s-%d", to.ID, b.From))
	return b, err
}

// items returns the summary that is due at a position, or none if its one link is gone.
func (q summaryQueue) items(ctx context.Context, to audience, at sequence.Position, id string) ([]item, error) {
	summary, err := q.summarize(ctx, to, firstMonday.Add(time.Duration(at)*week))
	if fault.Is(err, fault.NotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	summary.ID = id
	return appendItem(nil, to, id, summary, to.wording().summary(summary)...)
}

func (q summaryQueue) summarize(ctx context.Context, to audience, monday time.Time) (*Summary, error) {
	due := time.Date(monday.Year(), monday.Month(), monday.Day(), summaryHour, 0, 0, 0, q.zone())
	s := &Summary{Time: due.UTC(), Filter: to.Filter, Campaigns: []CampaignSummary{}}
	s.Team = q.stats.Accounts.Name(to.Team)
	group := link.Filter{Campaign: to.Campaign, Tag: to.Tag}
	var covered stats.Covered
	var err error
	s.Comparison, covered, err = q.compare(ctx, to, group, monday)
	s.From, s.To = covered.From, covered.To
	if err != nil || to.Code != "" || to.Campaign != "" {
		return s, err
	}
	names, err := q.stats.TopCampaigns(ctx, to.reader, group, q.weekBefore(monday), summaryCampaigns)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		group.Campaign = name
		comparison, _, err := q.compare(ctx, to, group, monday)
		if err != nil {
			return nil, err
		}
		s.Campaigns = append(s.Campaigns, CampaignSummary{Name: name, Comparison: comparison})
	}
	return s, nil
}

// compare reads the two weeks before a Monday, and returns the time that the later one covers.
func (q summaryQueue) compare(ctx context.Context, to audience, group link.Filter, monday time.Time) (Comparison, stats.Covered, error) {
	last, err := q.report(ctx, to, group, q.weekBefore(monday))
	if err != nil {
		return Comparison{}, stats.Covered{}, err
	}
	before, err := q.report(ctx, to, group, q.weekBefore(monday.Add(-week)))
	return Comparison{Week: figuresOf(&last), WeekBefore: figuresOf(&before)}, last.Covered, err
}

func (q summaryQueue) report(ctx context.Context, to audience, group link.Filter, period stats.Period) (stats.Report, error) {
	if to.Code != "" {
		return q.stats.OfLink(ctx, to.reader, to.ref(), period)
	}
	return q.stats.OfGroup(ctx, to.reader, group, period)
}

func figuresOf(r *stats.Report) Figures {
	return Figures{Clicks: r.Clicks, Conversions: r.Conversions, Revenue: r.Revenue}
}

func (q summaryQueue) weekBefore(monday time.Time) stats.Period {
	return stats.Period{
		From: monday.AddDate(0, 0, -7).Format(time.DateOnly),
		To:   monday.AddDate(0, 0, -1).Format(time.DateOnly),
		Zone: q.zone().String(),
	}
}
