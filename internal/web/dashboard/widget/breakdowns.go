package widget

import (
	"fmt"

	"duan/internal/service/stats"
	"duan/internal/store/tally"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

const shownShares = 8

type breakdown struct {
	Name string
	// First is the largest shares, and Rest the others.
	First, Rest []share
	// Credited is set for countries, whose data asks for a credit.
	Credited bool
}

type share struct {
	Name    string
	Clicks  int64
	Percent string
	// Most is the clicks of the largest share, whose bar is full.
	Most int64
	// Only is the address of the report of these clicks alone. It is empty if there is none.
	Only string
}

func (rq *Kit) breakdowns(figures *stats.Report) (all []breakdown) {
	for _, b := range figures.Breakdowns() {
		if b.SaysNothing() {
			continue
		}
		var most int64
		for _, s := range b.Shares {
			most = max(most, s.Clicks)
		}
		shares := make([]share, len(b.Shares))
		for i, s := range b.Shares {
			shares[i] = share{
				Name: rq.ValueName(b.Dimension, s.Name), Clicks: s.Clicks, Most: most,
				Percent: fmt.Sprintf("%.0f", 100*float64(s.Clicks)/float64(figures.Clicks)),
			}
			if b.Dimension != tally.Channel && s.Name != tally.Other {
				shares[i].Only = rq.With(b.Dimension.Breakdown().Field, s.Name)
			}
		}
		first := min(len(shares), shownShares)
		all = append(all, breakdown{
			Name: b.Name, First: shares[:first], Rest: shares[first:], Credited: b.Dimension == tally.Country,
		})
	}
	return all
}

// filter is one that the page's address has.
type filter struct {
	Field, Value string
	// Without is the address of the report without it.
	Without string
}

func (rq *Kit) filters() (all []filter) {
	for _, d := range stats.Filterable() {
		query, field := rq.URL.Query(), d.Breakdown().Field
		value := query.Get(field)
		if value == "" {
			continue
		}
		query.Del(field)
		without := page.WithQuery(rq.App.Site.Path()+rq.URL.EscapedPath(), query)
		all = append(all, filter{Field: field, Value: rq.ValueName(d, value), Without: without})
	}
	return all
}

type weekday struct {
	Name  i18n.Message
	Hours [24]weekHour
}

type weekHour struct {
	Clicks int64
	// Shade is from 0, for no clicks, to shades, for the busiest hour.
	Shade int64
}

const shades = 4

// weekOf returns nil if no click has an hour.
func weekOf(figures *stats.Report) []weekday {
	most := figures.BusiestHour().Clicks
	if most == 0 {
		return nil
	}
	week := []weekday{
		{Name: i18n.Message("Mon")}, {Name: i18n.Message("Tue")}, {Name: i18n.Message("Wed")}, {Name: i18n.Message("Thu")},
		{Name: i18n.Message("Fri")}, {Name: i18n.Message("Sat")}, {Name: i18n.Message("Sun")},
	}
	for day, hours := range figures.WeekHours {
		for hour, clicks := range hours {
			week[day].Hours[hour] = weekHour{Clicks: clicks, Shade: (clicks*shades + most - 1) / most}
		}
	}
	return week
}
