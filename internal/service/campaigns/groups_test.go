package campaigns

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/links/linkstest"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// world is the service over SQLite.
type world struct {
	*linkstest.World
	*Service
	t       *testing.T
	shipped int64
}

func newWorld(t *testing.T) *world {
	db := linkstest.OpenStore(t)
	w := linkstest.New(t, db)
	return &world{World: w, Service: New(db, w.Accounts, w.Query), t: t}
}

// send makes a link, and has it clicked some times.
func (w *world) send(campaign, channel, id, tier string, clicks int64) {
	w.Pass(time.Hour)
	r := link.Request{LongURL: "https://example.com/", Campaign: campaign, Channel: channel, Reuse: new(false)}
	r.ExternalID, r.Metadata = id, link.Metadata{"tier": tier}
	view := w.Create(linkstest.Admin, r)
	if clicks == 0 {
		return
	}
	part := store.PartPlace{Owner: accounts.AdminID, Name: campaign, Channel: channel}.Key()
	group := store.Count{Subject: part.Subject(), Quarter: store.QuarterOf(w.Now())}
	group.Total = tally.Total{Clicks: clicks, First: w.Now().Unix(), Last: w.Now().Unix()}
	own := group
	own.Subject = store.LinkSubject(w.Links.Keys.ID(view.Ref()))
	own.Owner, own.Channel, own.Campaign = part.Owner, channel, part.Campaign
	w.shipped++
	must(w.t, w.store.AddCounts(w.t.Context(), store.Shipment{Sender: "test", Number: w.shipped, Counts: []store.Count{group, own}}))
}

func (w *world) compare(name string, asked Comparison) (Groups, error) {
	campaign, err := w.Get(w.t.Context(), admin, link.Whose{}, name)
	must(w.t, err)
	return w.Compare(w.t.Context(), admin, &campaign, asked)
}

func TestGroupsCountLinksAndDistinctPeople(t *testing.T) {
	w := newWorld(t)
	w.send("spring", "sms", "ada", "gold", 2)
	w.send("spring", "mail", "ada", "gold", 1)
	w.send("spring", "sms", "bo", "gold", 0)
	w.send("spring", "sms", "", "plain", 1)
	w.send("spring", "sms", "", "plain", 0)
	w.send("summer", "sms", "ada", "gold", 0)
	got, err := w.compare("spring", Comparison{By: "tier"})
	want := Groups{Audience: Audience{4, 2}, Names: []string{"tier"}, Groups: []Group{
		{"gold", Figures{Links: 3, ClickedLinks: 2, Clicks: 3}, Audience{2, 1}, TooFew},
		{"plain", Figures{Links: 2, ClickedLinks: 1, Clicks: 1}, Audience{2, 1}, TooFew},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the groups are %+v, %v", got, err)
	}
	got, err = w.compare("summer", Comparison{Against: "spring"})
	if err != nil || got.People != 4 || got.Groups[0].Audience != (Audience{1, 0}) || got.Groups[1].Links != 5 {
		t.Errorf("side by side they are %+v, %v", got, err)
	}
	if _, err := w.compare("spring", Comparison{By: "city"}); !errNoSuchName.Is(err) {
		t.Errorf("a name that no link has gives %v", err)
	}
}

func TestAListIsSearchedAndSortedAndHasTimes(t *testing.T) {
	w := newWorld(t)
	w.send("b sale", "sms", "ada", "", 0)
	start := w.Now()
	w.send("a sale", "sms", "ada", "", 1)
	w.send("news", "sms", "ada", "", 0)
	w.send("b sale", "mail", "ada", "", 1)
	for q, want := range map[[2]string]string{
		{"SALE", ""}: "a sale,b sale,", {"", "createdAt"}: "news,a sale,b sale,", {"", "lastClickAt"}: "b sale,a sale,news,",
	} {
		got := ""
		query := Query{Search: q[0], Order: Order(q[1]), Limit: 2}
		for more := true; more; more = query.Cursor != "" {
			page, err := w.List(t.Context(), admin, query)
			must(t, err)
			for _, c := range page.Campaigns {
				got += c.Name + ","
				if c.Name == "b sale" && (!c.CreatedAt.Equal(start) || !c.LastClickAt.Equal(w.Now())) {
					t.Errorf("the campaign is %+v", c)
				}
			}
			query.Cursor = page.Next
		}
		if got != want {
			t.Errorf("%q lists %s", q, got)
		}
	}
}

func TestARosterHasEachPersonOnceHoweverOftenItReads(t *testing.T) {
	w := newWorld(t)
	for _, channel := range []string{"sms", "mail"} {
		for n := range 9 {
			w.send("spring", channel, fmt.Sprint(n), "gold", 1)
		}
	}
	campaign, err := w.Get(t.Context(), admin, link.Whose{}, "spring")
	must(t, err)
	roster, err := w.Roster(t.Context(), admin, &campaign)
	must(t, err)
	roster.readings = 3
	people := 0
	must(t, roster.Each(t.Context(), func(p *Person) error {
		people++
		if p.Clicks != 2 || len(p.Links) != 2 || p.Links[0].Channel != "sms" {
			t.Errorf("a person is %+v", p)
		}
		return nil
	}))
	if people != 9 {
		t.Errorf("there are %d people", people)
	}
}

func TestOnlyADifferenceBeyondChanceIsCalledOne(t *testing.T) {
	// Against 100 of 1,000, 128 gives z = 1.97 and 127 gives z = 1.90.
	for _, c := range []struct {
		groups []Audience
		want   []Verdict
	}{
		{[]Audience{{1000, 128}, {1000, 100}}, []Verdict{Higher, Lower}},
		{[]Audience{{1000, 127}, {1000, 100}}, []Verdict{Chance, Chance}},
		{[]Audience{{1000, 128}, {500, 50}, {500, 50}}, []Verdict{Chance, Chance, Chance}},
		{[]Audience{{3, 3}, {1000, 100}}, []Verdict{TooFew, TooFew}},
		{[]Audience{{1000, 0}, {1000, 0}}, []Verdict{TooFew, TooFew}},
		{[]Audience{{1000, 100}}, []Verdict{""}},
	} {
		groups := make([]Group, len(c.groups))
		for i := range groups {
			groups[i].Audience = c.groups[i]
		}
		judge(groups)
		for i, g := range groups {
			if g.Verdict != c.want[i] {
				t.Errorf("of %v, group %d is %q", c.groups, i, g.Verdict)
			}
		}
	}
}
