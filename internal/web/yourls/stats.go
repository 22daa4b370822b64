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
	// surveyMemory is a page of links, and the ids of all that are counted.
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

// ranked is a link's place among the matches of a survey, and its clicks.
type ranked struct {
	place  int
	clicks int64
}

// linkCount is the newest links that a key sees.
type linkCount struct {
	matches *query.Matches
	// ranking starts with the newest.
	ranking []ranked
	totals  totals
}

func (c call) count(ctx context.Context) (*linkCount, error) {
	matches, err := c.query.Survey(ctx, c.actor, query.Survey{Limit: maxSurveyed})
	if err != nil {
		return nil, err
	}
	each, err := matches.EachVisits(ctx)
	if err != nil {
		return nil, err
	}
	all := &linkCount{matches: matches, totals: totals{Links: matches.Len()}}
	for place, visits := range each {
		clicks := visits.Clicks + visits.ImportedClicks
		all.ranking = append(all.ranking, ranked{place: place, clicks: clicks})
		all.totals.Clicks += clicks
	}
	if matches.Capped {
		all.totals.Capped = fmt.Sprintf("only the newest %d links are counted and listed", matches.Len())
	}
	return all, nil
}

func (c call) totals(ctx context.Context) (answer, error) {
	all, err := c.count(ctx)
	if err != nil {
		return answer{}, err
	}
	return succeed(noSimpleStats, document{DBStats: &all.totals}), nil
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
	all, err := c.count(ctx)
	if err != nil {
		return answer{}, err
	}
	arrange(all.ranking, c.parameters.Get("filter"))
	rest := all.ranking[min(start, len(all.ranking)):]
	listed, err := describe(ctx, all.matches, rest[:min(limit, len(rest))])
	if err != nil {
		return answer{}, err
	}
	return succeed(noSimpleStats, document{Links: listed, Stats: &all.totals}), nil
}

func (c call) statsMemory() int64 {
	limit, _ := c.number("limit", query.MaxPage) // stats refuses a bad one.
	return surveyMemory + int64(limit)*listedMemory
}

// arrange puts links, which are newest first, in a filter's order. As in YOURLS,
// an unknown filter is top.
func arrange(ranking []ranked, filter string) {
	switch filter {
	case "last":
	case "rand", "random":
		rand.Shuffle(len(ranking), func(i, j int) { ranking[i], ranking[j] = ranking[j], ranking[i] })
	case "bottom":
		slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(a.clicks, b.clicks) })
	default:
		slices.SortStableFunc(ranking, func(a, b ranked) int { return cmp.Compare(b.clicks, a.clicks) })
	}
}

// describe reads the links again, since a survey cannot hold every destination.
func describe(ctx context.Context, matches *query.Matches, ranking []ranked) (numberedLinks, error) {
	listed := make(numberedLinks, 0, len(ranking))
	for _, r := range ranking {
		views, err := matches.Views(ctx, r.place, r.place+1)
		if err != nil {
			return nil, err
		}
		for _, view := range views { // There is none if the link has just been deleted.
			one := counted(&view)
			one.Clicks = r.clicks // The order and the totals come from this count.
			listed = append(listed, one)
		}
	}
	return listed, nil
}
