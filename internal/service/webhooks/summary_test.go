package webhooks

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/service/links/linkstest"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/clicklog"
	"duan/internal/store/outbox"
	"duan/internal/store/tally"
)

// cluster is two nodes on one store, in Shanghai, whose members' webhooks may reach the receiver.
type cluster struct {
	*linkstest.World
	t        *testing.T
	nodes    [2]*Service
	clock    time.Time
	receiver *httptest.Server
	got      []Summary
	shipped  int64
}

func newCluster(t *testing.T) *cluster {
	db := linkstest.OpenStore(t)
	c := &cluster{World: linkstest.New(t, db), t: t}
	shanghai, err := time.LoadLocation("Asia/Shanghai")
	linkstest.Must(t, err)
	c.clock = time.Date(2027, time.January, 18, 8, 59, 0, 0, shanghai) // It is a Monday.
	now := func() time.Time { return c.clock }
	registry := NewRegistry(db)
	linkstest.Must(t, c.Feed.Follow(t.Context(), changelog.Webhooks, registry.Refresh))
	for i := range c.nodes {
		c.nodes[i] = New(Config{
			Records: db, Registry: registry, Feed: c.Feed, Outbox: outbox.New(outbox.Config{Store: db, Now: now}),
			ClickLog: clicklog.New(db, now), Links: c.Links, Accounts: c.Accounts, Site: c.Site, Audit: c.Audit, Log: c.Log,
			Stats:    &stats.Service{Store: db, Links: c.Links, Query: c.Query, Accounts: c.Accounts, Now: now},
			Networks: Networks{netip.MustParsePrefix("127.0.0.1/32")}, Zone: func() *time.Location { return shanghai }, Now: now,
		})
		c.nodes[i].memberPoster = c.nodes[i].adminPoster
	}
	c.receiver = httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var body struct{ Data []Summary }
		_ = json.NewDecoder(r.Body).Decode(&body)
		c.got = append(c.got, body.Data...)
	}))
	t.Cleanup(c.receiver.Close)
	return c
}

// clicked makes a link whose campaign and tag have a name, gives it clicks, and returns its code.
func (c *cluster) clicked(owner accounts.Actor, name string, at time.Time, clicks int64) string {
	request := link.Request{LongURL: "https://example.com/", Campaign: name}
	request.Tags = []string{name}
	view := c.Create(owner, request)
	part := store.PartPlace{Owner: owner.ID, Name: name}.Key()
	var counts []store.Count
	for _, subject := range []store.Subject{part.Subject(), store.GroupSubject(owner.ID, ""), store.GroupSubject(0, "")} {
		counts = append(counts, store.Count{Subject: subject})
	}
	own := store.LinkSubject(c.Links.Keys.ID(view.Ref()))
	counts = append(counts, store.Count{Subject: own, Owner: owner.ID, Campaign: part.Campaign})
	for i := range counts {
		counts[i].Quarter = store.QuarterOf(at)
		counts[i].Total = tally.Total{Clicks: clicks, First: at.Unix(), Last: at.Unix()}
	}
	c.shipped++
	linkstest.Must(c.t, c.Store.AddCounts(c.t.Context(), store.Shipment{Sender: "test", Number: c.shipped, Counts: counts}))
	return view.Code
}

// pass lets time pass, and has each node deliver.
func (c *cluster) pass(d time.Duration) {
	c.clock = c.clock.Add(d)
	for _, node := range c.nodes {
		for _, h := range node.registry.all() {
			linkstest.Must(c.t, node.drain(c.t.Context(), &h))
		}
	}
}

func TestASummaryIsSentOnceOnMondayAtNineWithItsOwnersFigures(t *testing.T) {
	c := newCluster(t)
	mei := c.AddUser("mei")
	midnight := c.clock.Add(-9*time.Hour + time.Minute)
	c.clicked(mei, "spring", midnight.Add(-time.Minute), 5)
	c.clicked(mei, "spring", midnight.Add(-week-time.Minute), 3)
	c.clicked(mei, "tea", midnight.Add(-week), 7)
	c.clicked(mei, "today", midnight, 100)
	c.clicked(linkstest.Admin, "others", midnight.Add(-time.Hour), 1000)
	_, err := c.nodes[0].Add(t.Context(), mei, Request{URL: c.receiver.URL, Events: []outbox.Type{WeeklySummary}})
	linkstest.Must(t, err)

	if c.pass(59 * time.Second); len(c.got) != 0 {
		t.Fatalf("before nine it sent %+v", c.got)
	}
	c.pass(time.Second)
	if c.pass(week - time.Second); len(c.got) != 1 {
		t.Fatalf("in a week it sent %+v", c.got)
	}
	const want = `duan · Weekly summary
2027-01-11 – 2027-01-17
Clicks: 12 (the week before: 3)
Conversions: 0 (the week before: 0)
Best campaigns, by clicks:
1. tea: 7 (the week before: 0)
2. spring: 5 (the week before: 3)`
	w := wordings[English]
	if got := w.message(WeeklySummary, []item{{lines: w.summary(&c.got[0])}}); got != want {
		t.Errorf("the summary is\n%s", got)
	}
	if c.pass(time.Second); len(c.got) != 2 || c.got[1].Week.Clicks != 100 {
		t.Errorf("by the next Monday it sent %+v", c.got)
	}
}

func TestATestSendsASummaryOfTheFilteredLinks(t *testing.T) {
	c := newCluster(t)
	c.clock = c.clock.Add(time.Hour)
	code := c.clicked(linkstest.Admin, "spring", c.clock.Add(-48*time.Hour), 5)
	c.clicked(linkstest.Admin, "tea", c.clock.Add(-48*time.Hour), 7)
	for filter, campaigns := range map[Filter]int{{Campaign: "spring"}: 0, {Tag: "spring"}: 1, {Code: code}: 0} {
		request := Request{URL: c.receiver.URL, Events: []outbox.Type{WeeklySummary}, Filter: filter}
		added, err := c.nodes[0].Add(t.Context(), linkstest.Admin, request)
		linkstest.Must(t, err)
		_, err = c.nodes[0].Test(t.Context(), linkstest.Admin, added.ID)
		linkstest.Must(t, err)
		if got := c.got[len(c.got)-1]; got.Week.Clicks != 5 || len(got.Campaigns) != campaigns {
			t.Errorf("with %+v the summary is %+v", filter, got)
		}
	}
}

func TestAWebhookIsRemovedWithItsOwner(t *testing.T) {
	c := newCluster(t)
	_, err := c.nodes[0].Add(t.Context(), c.AddUser("mei"), Request{URL: c.receiver.URL, Events: []outbox.Type{WeeklySummary}})
	linkstest.Must(t, err)
	linkstest.Must(t, c.Accounts.RemoveUser(t.Context(), linkstest.Admin, "mei", ""))
	c.pass(week)
	linkstest.Must(t, c.nodes[1].Trim(t.Context()))
	if left := c.nodes[0].registry.all(); len(c.got) != 0 || len(left) != 0 {
		t.Errorf("it sent %+v, and left %+v", c.got, left)
	}
}
