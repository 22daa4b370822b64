package stats_test

import (
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/service/stats"
)

func TestAFittedPeriodSuitsItsClicksAndLosesNone(t *testing.T) {
	for name, c := range map[string]struct {
		ages     []time.Duration
		interval stats.Interval
		points   int
	}{
		"just now":     {[]time.Duration{time.Minute}, stats.Hour, 13},
		"since a day":  {[]time.Duration{day, time.Hour}, stats.Hour, 25},
		"over":         {[]time.Duration{20 * day}, stats.Hour, 12},
		"since a week": {[]time.Duration{7 * day, time.Hour}, stats.Day, 8},
		"long over":    {[]time.Duration{60 * day, 58 * day}, stats.Day, 3},
		"since a year": {[]time.Duration{364 * day, time.Hour}, stats.Week, 53},
	} {
		w, row := oneLink(t)
		for _, age := range c.ages {
			w.click(today.Add(-age), row, person(""))
		}
		w.settle()
		r, err := w.OfGroup(t.Context(), admin, link.Filter{}, stats.Period{Fit: true})
		must(t, err)
		var drawn int64
		for _, point := range r.Series {
			drawn += point.Clicks
		}
		if r.Interval != c.interval || len(r.Series) != c.points || drawn != r.Clicks || drawn != int64(len(c.ages)) {
			t.Errorf("%s: %d points by the %s hold %d of %d clicks", name, len(r.Series), r.Interval, drawn, r.Clicks)
		}
	}
}
