package widget

import (
	"maps"
	"net/url"
	"slices"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/service/stats"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/i18n"
)

// Period is one of the stretches of time on offer.
type Period struct {
	Name     string
	Label    i18n.Message
	from     string
	to       string
	interval stats.Interval
}

var periods = []Period{
	{"24h", i18n.Message("24 hours"), "24h", "", stats.Hour},
	{"7d", i18n.Message("7 days"), "7d", "", stats.Day},
	{"30d", i18n.Message("30 days"), "30d", "", stats.Day},
	{"90d", i18n.Message("90 days"), "90d", "", stats.Day},
	{"all", i18n.Message("All time"), "", "", stats.Month},
}

// usualPeriod is shown unless the address names another.
var usualPeriod = periods[2]

// chosenPeriod returns the dates in the address, or else the period that it names.
func (rq *Kit) chosenPeriod() Period {
	query := rq.URL.Query()
	if from, to := query.Get("from"), query.Get("to"); from != "" || to != "" {
		return Period{from: from, to: to, interval: rq.intervalOf(from, to)}
	}
	if i := slices.IndexFunc(periods, func(p Period) bool { return p.Name == query.Get("period") }); i >= 0 {
		return periods[i]
	}
	return usualPeriod
}

// intervalOf returns the interval that gives a chart a readable number of bars.
func (rq *Kit) intervalOf(from, to string) stats.Interval {
	const day = 24 * time.Hour
	if from == "" {
		return stats.Month
	}
	first, err := time.Parse(time.DateOnly, from)
	if err != nil {
		return stats.Day // The service reads other forms, and refuses what is none.
	}
	last, err := time.Parse(time.DateOnly, to)
	if err != nil {
		last = rq.Now()
	}
	switch length := last.Sub(first); {
	case length > 366*day:
		return stats.Month
	case length > 120*day:
		return stats.Week
	case length < 2*day && rq.Now().Sub(first) < 30*day: // Hours are not kept for much longer.
		return stats.Hour
	}
	return stats.Day
}

func (rq *Kit) StatsPeriod(p Period) stats.Period {
	return stats.Period{From: p.from, To: p.to, Interval: p.interval, Zone: rq.Zone.String()}
}

// ReadFigures asks for the statistics of the chosen period. If its dates are
// refused, the page says why beside them, and shows the usual period.
func (rq *Kit) ReadFigures(ask func(stats.Period) (stats.Report, error)) (stats.Report, Period, error) {
	filter, err := stats.ReadFilter(rq.URL.Query())
	if err != nil {
		return stats.Report{}, Period{}, err
	}
	askFor := func(p Period) (stats.Report, error) {
		period := rq.StatsPeriod(p)
		period.Only = filter
		return ask(period)
	}
	chosen := rq.chosenPeriod()
	figures, err := askFor(chosen)
	if field := fault.Explain(err).Field(); (field == "from" || field == "to") && !rq.WantsCSV() {
		rq.Fail(err)
		chosen = usualPeriod
		figures, err = askFor(chosen)
	}
	return figures, chosen, err
}

// HiddenField is one name and value of an address.
type HiddenField struct {
	Name, Value string
}

// Kept returns this page's parameters, less those named, for a form to send again.
func (rq *Kit) Kept(without ...string) (kept []HiddenField) {
	query := rq.URL.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if name == "cursor" || slices.Contains(without, name) {
			continue
		}
		for _, value := range query[name] {
			kept = append(kept, HiddenField{Name: name, Value: value})
		}
	}
	return kept
}

// During returns this page's address for one of the periods on offer.
func (rq *Kit) During(Period string) string {
	query := rq.URL.Query()
	query.Del("from")
	query.Del("to")
	query.Set("period", Period)
	return page.WithQuery(rq.App.Site.Path()+rq.URL.EscapedPath(), query)
}

// Compared returns the address of a destination's statistics, for this page's period.
func (rq *Kit) Compared(longURL string) string {
	query := rq.URL.Query()
	return page.WithQuery(rq.Path("overview"), url.Values{
		"longURL": {longURL}, "period": query["period"], "from": query["from"], "to": query["to"],
	})
}
