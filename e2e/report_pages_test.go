package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// shownReport is the figures on a page of results, without their commas.
type shownReport struct {
	Clicks, Visitors, Bots, Conversions string
	// Series is the sum of the chart's bars.
	Series int64
	Rows   []shownRow
}

// shownRow is a row of a breakdown. Filter is the query that a click on it leads to.
type shownRow struct {
	List, Filter string
	Clicks       int64
}

const readReport = `(() => {
	const figure = e => e?.textContent.replaceAll(",", "") ?? "0";
	const [clicks, visitors, bots, conversions] = ["clicks", "visitors", "not-counted", "period-conversions"]
		.map(id => figure(document.getElementById(id)));
	const series = [...document.querySelectorAll("#series td:nth-child(2)")].reduce((sum, e) => sum + +figure(e), 0);
	const rows = [...document.querySelectorAll(".shares a")]
		.map(a => ({ list: a.closest("section").id.slice("by-".length), filter: a.search.slice(1), clicks: +figure(a.querySelector("b")) }));
	return JSON.stringify({ clicks, visitors, bots, conversions, series, rows });
})()`

// wantReport compares the page's figures with those that the API gives at a path, and returns its clicks.
func (b *tab) wantReport(c client, path string) int64 {
	b.t.Helper()
	body := c.mustCall(http.MethodGet, path, "").body
	api := decode[struct{ Clicks, Visitors, Bots, Conversions int64 }](b.t, body)
	shown := decode[shownReport](b.t, b.eval(readReport))
	got := fmt.Sprintln(shown.Clicks, shown.Series, shown.Visitors, shown.Bots, shown.Conversions)
	if want := fmt.Sprintln(api.Clicks, api.Clicks, api.Visitors, api.Bots, api.Conversions); got != want {
		b.t.Errorf("for %s, the clicks, chart, visitors, bots and conversions are %swant %s", path, got, want)
	}
	lists := decode[map[string]json.RawMessage](b.t, body)
	rows := map[string][]shownRow{}
	for _, row := range shown.Rows {
		rows[row.List] = append(rows[row.List], row)
	}
	for list, shownRows := range rows {
		shares := decode[[]struct {
			Name   string
			Clicks int64
		}](b.t, string(lists[list]))
		if len(shares) != len(shownRows) {
			b.t.Fatalf("for %s, the %s are %v, want %v", path, list, shownRows, shares)
		}
		for i, row := range shownRows {
			leadsThere := row.Filter == "" || strings.Contains(row.Filter+"&", "="+url.QueryEscape(shares[i].Name)+"&")
			if row.Clicks != shares[i].Clicks || !leadsThere {
				b.t.Errorf("for %s, a row is %+v, want %+v", path, row, shares[i])
			}
		}
	}
	if len(rows) == 0 {
		b.t.Errorf("for %s, the page has no breakdown", path)
	}
	return api.Clicks
}

func TestEveryFilteredFigureEqualsTheAPIs(t *testing.T) {
	t.Parallel()
	s := startDemo(t)
	b := signedInTab(t, s)
	const campaign, ofCampaign = "campaigns/Winter%20teas?owner=marketing", "/stats?owner=marketing&campaign=Winter+teas"
	for _, c := range []struct {
		page, api string
		// lists are clicked in turn, each on its first row.
		lists []string
	}{
		{"overview?period=7d", "/stats?from=7d", []string{"devices", "countries"}},
		{"overview?period=30d", "/stats?from=30d", []string{"channels", "systems"}},
		{"overview?period=all", "/stats?", []string{"sources", "browsers"}},
		{campaign, ofCampaign, []string{"channels", "devices"}},
		{campaign, ofCampaign, []string{"systems", "countries"}},
		{"link?code=app&period=30d", "/links/app/stats?from=30d", []string{"rules", "sources"}},
		{"link?code=menu&period=7d", "/links/menu/stats?from=7d", []string{"countries", "systems"}},
	} {
		b.open("/-/" + c.page)
		api := c.api + "&tz=Asia/Shanghai"
		b.wantReport(s.client, api)
		for _, list := range c.lists {
			row := "#by-" + list + " a[href]"
			if b.text(row) == "" {
				t.Fatalf("%s has no %s to click", b.eval("location.href"), list)
			}
			promised := b.eval(fmt.Sprintf(`document.querySelector(%q).textContent.replaceAll(",", "")`, row+" b"))
			before, err := url.ParseQuery(b.eval("location.search.slice(1)"))
			must(t, err)
			b.follow(row)
			after, err := url.ParseQuery(b.eval("location.search.slice(1)"))
			must(t, err)
			for name := range after {
				if name != "period" && !before.Has(name) {
					api += "&" + name + "=" + url.QueryEscape(after.Get(name))
				}
			}
			if clicks := b.wantReport(s.client, api); fmt.Sprint(clicks) != promised {
				t.Errorf("a row of %s clicks led to %s, which has %d", promised, api, clicks)
			}
		}
	}
}

func TestResultsRenewThemselvesWhileClicksComeIn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	sent := s.create(newLink{LongURL: example(1), Campaign: "spring", ExternalID: "ada"})
	b := signedInTab(t, s)
	b.open("/-/campaigns/spring")
	b.wantValue(textScript("#clicked, #clicks"), "0\n0")
	b.eval("window.isSamePage = true")
	must(t, s.main.follows(sent))
	b.await("#clicked, #clicks", "1\n1")
	b.await("#customers", "ada")
	b.wantValue("window.isSamePage", "true")
}

func TestACampaignWithDotsForANameHasAPage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := signedInTab(t, s)
	for _, name := range []string{".", "..", "-", "v1.2"} {
		made := s.create(newLink{LongURL: example(1), Campaign: name})
		b.open("/-/link?code=" + made.Code)
		b.follow(".badge.campaign")
		b.wantValue(textScript("h1"), name)
		b.followInMenu("#compare")
		b.wantValue(textScript("h1"), name)
	}
}
