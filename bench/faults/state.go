package main

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// state is what the store holds at the end, as the API shows it.
type state struct {
	// links are by code.
	links       map[string]linkView
	clicks      []keptClick
	conversions []conversion
	all         statistics
	// These are by name.
	campaigns             map[string]campaignView
	ofCampaign, ofBrowser map[string]statistics
}

func readState(ctx context.Context, n *node) (s *state, err error) {
	s = &state{campaigns: make(map[string]campaignView), ofCampaign: make(map[string]statistics), ofBrowser: make(map[string]statistics)}
	if s.links, err = readLinks(ctx, n); err != nil {
		return nil, err
	}
	if s.clicks, err = readClicks(ctx, n); err != nil {
		return nil, err
	}
	for _, name := range campaigns {
		if err := s.readCampaign(ctx, n, name); err != nil {
			return nil, err
		}
	}
	if s.conversions, err = readConversions(ctx, n); err != nil {
		return nil, err
	}
	for _, b := range browsers {
		if s.ofBrowser[b.name], err = readStatistics(ctx, n, "&browser="+b.name); err != nil {
			return nil, err
		}
	}
	s.all, err = readStatistics(ctx, n, "")
	return s, err
}

// readStatistics reads on into tomorrow, for the clicks of a clock that was ahead.
func readStatistics(ctx context.Context, n *node, filter string) (statistics, error) {
	tomorrow := time.Now().UTC().AddDate(0, 0, 1).Format(time.DateOnly)
	report, got := fetch[statistics](ctx, n, "/stats?to="+tomorrow+filter)
	return report, got.err()
}

// readCampaign leaves a campaign that does not exist with no links and no clicks.
func (s *state) readCampaign(ctx context.Context, n *node, name string) (err error) {
	view, got := fetch[campaignView](ctx, n, "/campaigns/"+name)
	if got.status == http.StatusNotFound {
		return nil
	}
	if err := got.err(); err != nil {
		return err
	}
	s.campaigns[name] = view
	s.ofCampaign[name], err = readStatistics(ctx, n, "&campaign="+name)
	return err
}

func readLinks(ctx context.Context, n *node) (map[string]linkView, error) {
	links := make(map[string]linkView)
	for cursor := ""; ; {
		page, got := fetch[linkPage](ctx, n, "/links?limit=1000&cursor="+url.QueryEscape(cursor))
		for _, l := range page.Links {
			links[l.Code] = l
		}
		if page.Next == "" {
			return links, got.err()
		}
		cursor = page.Next
	}
}

func readClicks(ctx context.Context, n *node) (clicks []keptClick, _ error) {
	for cursor := ""; ; {
		page, got := fetch[clickPage](ctx, n, "/clicks?limit=1000&cursor="+url.QueryEscape(cursor))
		clicks = append(clicks, page.Clicks...)
		if !page.More {
			return clicks, got.err()
		}
		cursor = page.Next
	}
}

func readConversions(ctx context.Context, n *node) (all []conversion, _ error) {
	for cursor := ""; ; {
		page, got := fetch[conversionPage](ctx, n, "/conversions?limit=1000&cursor="+url.QueryEscape(cursor))
		all = append(all, page.Conversions...)
		if page.Next == "" {
			return all, got.err()
		}
		cursor = page.Next
	}
}
