package widget

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"time"

	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

const day = 24 * time.Hour

// Period is one of the stretches of time on offer, or the dates that the address names.
type Period struct {
	// Name is empty for dates.
	Name     string
	Label    i18n.Message
	from, to string
	// length is 0 for all time, and for dates.
	length time.Duration
}

var (
	lastMonth = Period{Name: "30d", Label: i18n.Message("30 days"), from: "30d", length: 30 * day}
	allTime   = Period{Name: "all", Label: i18n.Message("All time")}
	periods   = []Period{
		{Name: "24h", Label: i18n.Message("24 hours"), from: "24h", length: day},
		{Name: "7d", Label: i18n.Message("7 days"), from: "7d", length: 7 * day},
		lastMonth,
		{Name: "90d", Label: i18n.Message("90 days"), from: "90d", length: 90 * day},
		allTime,
	}
)

// namedPeriod returns the dates or the period in the address, if it has any.
func (rq *Kit) namedPeriod() (_ Period, isNamed bool) {
	query := rq.URL.Query()
	if from, to := query.Get("from"), query.Get("to"); from != "" || to != "" {
		return Period{from: from, to: to}, true
	}
	i := slices.IndexFunc(periods, func(p Period) bool { return p.Name == query.Get("period") })
	if i < 0 {
		return Period{}, false
	}
	return periods[i], true
}

// before returns the period to compare p with, if there is one. It ends at the same time of day as p does.
func (p Period) before(now time.Time) (_ Period, exists bool) {
	if p.length > 0 {
		return Period{from: p.from, to: now.Add(-p.length).Format(time.RFC3339)}, true
	}
	first, firstErr := time.Parse(time.DateOnly, p.from)
	last, lastErr := time.Parse(time.DateOnly, p.to)
	isUnfinished := p.to >= now.Format(time.DateOnly) // It would seem to have fallen.
	if firstErr != nil || lastErr != nil || last.Before(first) || isUnfinished {
		return Period{}, false
	}
	days := int(last.Sub(first)/day) + 1
	return Period{from: strconv.Itoa(days) + "d", to: first.Add(-day).Format(time.DateOnly)}, true
}

func (rq *Kit) statsPeriod(p Period) stats.Period {
	return stats.Period{From: p.from, To: p.to, Zone: rq.Zone.String(), Fit: true}
}

// RankingPeriod returns the time in which to rank links: that of a report, or all time if there is none.
func (rq *Kit) RankingPeriod(r *Report) stats.Period {
	var period stats.Period
	if r != nil {
		period = rq.statsPeriod(r.Period)
	}
	period.From = cmp.Or(period.From, "1970-01-02")
	return period
}

// Kept returns this page's parameters, less those named, for a form to send again.
func (rq *Kit) Kept(without ...string) (kept []page.HiddenField) {
	query := rq.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if name == "cursor" || slices.Contains(without, name) {
			continue
		}
		for _, value := range query[name] {
			kept = append(kept, page.HiddenField{Name: name, Value: value})
		}
	}
	return kept
}
