package yourls

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"

	"duan/internal/link"
	"duan/internal/service/query"
	"duan/internal/web/httpx"
)

const (
	// maxSurveyed is how many links are counted and ranked. The store keeps no number
	// of links, and no index by clicks.
	maxSurveyed = 20_000
	// surveyMemory is a page of links, and the entries of all pages.
	surveyMemory = httpx.PageMemory + maxSurveyed*2*link.MaxAlias
	// listedMemory is what one link in an answer can take, as a value and again as text.
	listedMemory = 4 * link.MaxURL
)

// totals are the figures of the links that a key sees.
type totals struct {
	Links  int   `json:"total_links" xml:"total_links"`
	Clicks int64 `json:"total_clicks" xml:"total_clicks"`
	// Capped is duan's own. It is there if older links were left out.
	Capped string `json:"capped,omitempty" xml:"capped,omitempty"`
}

// entry is as much of a link as ranking needs.
type entry struct {
	ref    link.Ref
	clicks int64
}

// survey returns the newest links that the key sees, newest first, and their totals.
func (c call) survey(ctx context.Context) ([]entry, *totals, error) {
	var entries []entry
	sum := &totals{}
	for cursor := ""; ; {
		page, err := c.query.List(ctx, c.actor, link.Filter{}, cursor, query.MaxPage)
		if err != nil {
			return nil, nil, err
		}
		for _, view := range page.Links {
			if sum.Links == maxSurveyed {
				sum.Capped = fmt.Sprintf("only the newest %d links are counted and listed", maxSurveyed)
				return entries, sum, nil
			}
			entries = append(entries, entry{ref: view.Ref(), clicks: clicksOf(&view)})
			sum.Links++
			sum.Clicks += clicksOf(&view)
		}
		if page.Next == "" {
			return entries, sum, nil
		}
		cursor = page.Next
	}
}

func (c call) totals(ctx context.Context) (answer, error) {
	_, sum, err := c.survey(ctx)
	if err != nil {
		return answer{}, err
	}
	return succeed(noSimpleStats, document{DBStats: sum}), nil
}

func (call) totalsMemory() int64 { return surveyMemory }

func (c call) stats(ctx context.Context) (answer, error) {
	limit, err := c.number("limit", query.MaxPage)
	if err != nil {
		return answer{}, err
	}
	start, err := c.number("start", maxSurveyed)
	if err != nil {
		return answer{}, err
	}
	entries, sum, err := c.survey(ctx)
	if err != nil {
		return answer{}, err
	}
	arrange(entries, c.parameters.Get("filter"))
	entries = entries[min(start, len(entries)):]
	listed, err := c.describe(ctx, entries[:min(limit, len(entries))])
	if err != nil {
		return answer{}, err
	}
	return succeed(noSimpleStats, document{Links: listed, Stats: sum}), nil
}

func (c call) statsMemory() int64 {
	limit, _ := c.number("limit", query.MaxPage) // stats refuses a bad one.
	return surveyMemory + int64(limit)*listedMemory
}

// arrange puts entries, which are newest first, in a filter's order. As in YOURLS,
// an unknown filter is top.
func arrange(entries []entry, filter string) {
	switch filter {
	case "last":
	case "rand", "random":
		rand.Shuffle(len(entries), func(i, j int) { entries[i], entries[j] = entries[j], entries[i] })
	case "bottom":
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.clicks, b.clicks) })
	default:
		slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(b.clicks, a.clicks) })
	}
}

// describe reads the entries' links again, since a survey cannot hold every destination.
func (c call) describe(ctx context.Context, entries []entry) (numberedLinks, error) {
	listed := make(numberedLinks, len(entries))
	for i, e := range entries {
		view, err := c.links.Get(ctx, c.actor, e.ref)
		if err != nil {
			return nil, err
		}
		listed[i] = counted(&view)
		listed[i].Clicks = e.clicks // The order and the totals come from this count.
	}
	return listed, nil
}
