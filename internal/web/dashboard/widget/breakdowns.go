package widget

import (
	"fmt"
	"hash/crc32"
	"strings"
	"unicode"
	"unicode/utf8"

	"duan/internal/service/stats"
	"duan/internal/store/tally"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

const shownShares = 6

type breakdown struct {
	Name string
	// First is the largest shares, and Rest the others.
	First, Rest []share
	// Credited is set for countries, whose data asks for a credit.
	Credited bool
}

type share struct {
	Name    string
	Mark    mark
	Clicks  int64
	Percent string
	// Most is the clicks of the largest share, whose bar is full.
	Most int64
	// Only is the address of the report of these clicks alone. It is empty if there is none.
	Only string
}

// mark stands before a value: an icon, a flag, or its first letter in one of a few colours.
type mark struct {
	Icon, Flag, Letter string
	Colour             uint32
}

const markColours = 6

func markOf(d tally.Dimension, name, shown string) mark {
	switch {
	case d == tally.Country && len(name) == 2:
		// A flag is its country's code in Unicode's regional indicators.
		return mark{Flag: strings.Map(func(r rune) rune { return '🇦' + r - 'A' }, name)}
	case d == tally.Country || d == tally.Region:
		return mark{Icon: "place"}
	case page.HasIcon(name):
		return mark{Icon: name}
	}
	first, _ := utf8.DecodeRuneInString(shown)
	return mark{Letter: string(unicode.ToUpper(first)), Colour: crc32.ChecksumIEEE([]byte(name)) % markColours}
}

func (rq *Kit) breakdowns(r *Report, subject Subject) (all []breakdown) {
	for _, b := range r.Report.Breakdowns() {
		if b.SaysNothing() || r.Clicks == 0 {
			continue
		}
		var most int64
		for _, s := range b.Shares {
			most = max(most, s.Clicks)
		}
		shares := make([]share, len(b.Shares))
		for i, s := range b.Shares {
			shown := rq.ValueName(b.Dimension, s.Name)
			shares[i] = share{
				Name: shown, Mark: markOf(b.Dimension, s.Name, shown), Clicks: s.Clicks, Most: most,
				Percent: fmt.Sprintf("%.0f", 100*float64(s.Clicks)/float64(r.Clicks)),
			}
			if canFilter(subject, b.Dimension, s.Name) {
				// The period is named, since the usual one depends on which clicks there are.
				shares[i].Only = rq.With(b.Dimension.Breakdown().Field, s.Name, "period", r.Period.Name) + "#results"
			}
		}
		first := min(len(shares), shownShares)
		all = append(all, breakdown{
			Name: b.Name, First: shares[:first], Rest: shares[first:], Credited: b.Dimension == tally.Country,
		})
	}
	return all
}

func canFilter(subject Subject, d tally.Dimension, name string) bool {
	if d == tally.Channel && (!subject.TakesChannel || name == d.Breakdown().Absent) {
		return false
	}
	return name != tally.Other
}

// clickFilters returns the filters of clicks in the page's address.
func (rq *Kit) clickFilters(subject Subject) (all []Chip) {
	for d := range tally.Dimensions {
		field := d.Breakdown().Field
		value := rq.URL.Query().Get(field)
		// Other pages that take a channel show it among their filters of links.
		if value == "" || d == tally.Channel && (!subject.IsCampaign || !subject.TakesChannel) {
			continue
		}
		all = append(all, Chip{Label: page.Word(rq.Language, field), Value: rq.ValueName(d, value), Without: rq.With(field, "") + "#results"})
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
