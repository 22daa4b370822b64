package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"
)

const (
	// clicksALink is the least that the links of tagTarget get on average.
	clicksALink = 20
	tagQueries  = 5
)

// tagTarget times a year's statistics of a tag. The clicks are all recent, which
// gives a link as many counts as if it had been clicked on one day of that year.
func tagTarget(ctx context.Context, r rig) (found report, err error) {
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	d.fields = `,"tags":["spring"]`
	links, err := d.seed(ctx, r.links)
	if err != nil {
		return found, err
	}
	next := 0
	plan, err := planVisits(r, drawVisits(r, plannedVisits, func() made { next++; return links[next%len(links)] }))
	if err != nil {
		return found, err
	}
	var served int64
	for served < int64(clicksALink*r.links) {
		if _, err := runWrk(ctx, r, visitLoad(d.origin(publicListener), plan)); err != nil {
			return found, err
		}
		if served, err = d.metric(ctx, redirectsMetric); err != nil {
			return found, err
		}
	}
	if _, err := d.settle(ctx); err != nil {
		return found, err
	}
	if served, err = d.metric(ctx, redirectsMetric); err != nil {
		return found, err
	}
	path := "/api/v1/stats?tag=spring&tz=Asia/Kolkata&from=" + time.Now().AddDate(-1, 0, 0).Format(time.DateOnly)
	var waits delays
	for range tagQueries {
		start := time.Now()
		body, err := d.ask(ctx, http.MethodGet, path, nil)
		if err != nil {
			return found, err
		}
		waits = append(waits, time.Since(start))
		var stats struct{ Clicks, Bots int64 }
		if json.Unmarshal(body, &stats) != nil || stats.Clicks+stats.Bots != served {
			return found, fmt.Errorf("the tag has %d visits, want %d", stats.Clicks+stats.Bots, served)
		}
	}
	slices.Sort(waits)
	found.note("%d clicks on %d links: %v.", served, r.links, waits)
	found.headline = waits.percentile(50).Round(time.Millisecond).String()
	found.checked = "The tag's clicks equal the redirects served."
	return found, nil
}
