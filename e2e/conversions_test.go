package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"
)

type order struct {
	ID         string    `json:"id"`
	ExternalID string    `json:"externalID,omitempty"`
	Code       string    `json:"code,omitempty"`
	ClickID    string    `json:"clickID,omitempty"`
	Amount     string    `json:"amount,omitempty"`
	Currency   string    `json:"currency,omitempty"`
	Time       time.Time `json:"time,omitzero"`
}

// sales is those figures of a link, a campaign or a report.
type sales struct {
	Name                        string
	Conversions, ConvertedLinks int
	Revenue                     []struct{ Currency, Amount string }
	Channels, Rules, Series     []sales
}

func (s sales) String() string { return fmt.Sprint(s.Conversions, s.Revenue) }

func (c client) order(o order, status int) order {
	c.t.Helper()
	stored, resp, _ := exchange[order](c, http.MethodPost, "/conversions", o)
	if resp.status != status {
		c.t.Fatalf("%+v gave %v, want %d", o, resp, status)
	}
	return stored
}

func (c client) awaitSales(path, want string) (got sales) {
	c.t.Helper()
	eventually(c.t, func() error {
		if got = fetch[sales](c, path); got.String() != want {
			return fmt.Errorf("%s has %v, want %s", path, got, want)
		}
		return nil
	})
	return got
}

func TestOrdersAreCreditedSummedAnnouncedAndErased(t *testing.T) {
	t.Parallel()
	s := startServer(t, toLoopback...)
	r := startReceiver(t)
	s.addWebhook(r.URL, "conversion.created")
	personal := s.create(newLink{LongURL: example("offer"), Campaign: "spring", Channel: "sms", ExternalID: "ada", Tags: []string{"vip"}})
	s.mustCall(http.MethodPost, "/links", `{"longURL":"https://example.com/a","alias":"ad","campaign":"spring","clickIDParam":"cid",`+
		`"rules":[{"name":"B","longURL":"https://example.com/b?x=1#top","query":{"v":"b"}}]}`)

	// The order is there before its click.
	must(t, s.main.follows(personal))
	first := order{ID: "订单/1", ExternalID: "ada", Amount: "19.9", Currency: "CNY"}
	s.order(first, http.StatusCreated)
	s.awaitSales(linkPath(personal.Code), "1 [{CNY 19.90}]")
	if repeat := s.order(first, http.StatusOK); repeat.Code != personal.Code {
		t.Errorf("the repeat gave %+v", repeat)
	}
	s.order(order{ID: first.ID, ExternalID: "ada", Amount: "20", Currency: "CNY"}, http.StatusConflict)
	s.wantCallRefused(http.MethodPost, "/conversions", `{"id":"2","externalID":"ada","amount":"1,5"}`, 422, "invalid-field")

	for agent, id := range map[string]string{browser: "2", crawler: "3"} {
		landing, err := url.Parse(s.main.as(agent).get("ad?v=b", http.StatusFound).header.Get("Location"))
		must(t, err)
		wantText(t, "the destination", landing.String(), "https://example.com/b?x=1&cid=", "#top")
		s.order(order{ID: id, ClickID: landing.Query().Get("cid"), Amount: "500", Currency: "JPY"}, http.StatusCreated)
	}
	const all = "2 [{CNY 19.90} {JPY 500}]"
	if c := s.awaitSales("/campaigns/spring", all); c.ConvertedLinks != 2 || c.Channels[1].String() != "1 [{CNY 19.90}]" {
		t.Errorf("the campaign has %d converted links, and the channels %v", c.ConvertedLinks, c.Channels)
	}
	report := s.awaitSales("/stats?campaign=spring&interval=month", all)
	rule := slices.IndexFunc(report.Rules, func(rule sales) bool { return rule.Name == "B" })
	if rule < 0 || report.Rules[rule].String() != "1 [{JPY 500}]" || report.Series[len(report.Series)-1].String() != all {
		t.Errorf("the report has the rules %v and the series %v", report.Rules, report.Series)
	}
	s.awaitSales("/stats?tag=vip", "1 [{CNY 19.90}]")
	r.await("conversion.created", 3)

	for _, shows := range []bool{false, true} {
		share := decode[sharedPage](t, s.mustCall(http.MethodPost, "/shares", fmt.Sprintf(`{"campaign":"spring","revenue":%t}`, shows)).body)
		for _, query := range []string{"", "?format=csv"} {
			if page := s.main.get("-/shared/"+path.Base(share.URL)+query, http.StatusOK).body; strings.Contains(page, "CNY") != shows {
				t.Errorf("with revenue %t, the shared page%s is %s", shows, query, page)
			}
		}
	}

	s.order(order{ID: "4", ExternalID: "guest"}, http.StatusCreated)
	s.shell.run(exitDone, "erase", "--external-id", "ada")
	_, _ = s.shell.try("erase", "--external-id", "guest")
	wantNoText(t, "the orders", s.mustCall(http.MethodGet, "/conversions", "").body, "ada", "订单", "guest")
	s.awaitSales("/campaigns/spring", all)
	s.mustCall(http.MethodDelete, "/conversions/2", "")
	s.awaitSales("/campaigns/spring", "1 [{CNY 19.90}]")
}

func ordersThroughTwoNodesMatchAModel(t *testing.T, store string) {
	const customers = 12
	random := rand.New(rand.NewPCG(28, 1))
	nodes := []*server{startServer(t, nodeFlags(store)...), startServer(t, nodeFlags(store)...)}
	for i, node := range nodes {
		nodes[i].client = node.withKey(sharedAdminKey)
	}
	links := make([]link, 2*customers)
	for i := range links {
		links[i] = nodes[0].create(newLink{LongURL: example(i), Campaign: "spring", Channel: []string{"mail", "sms"}[i%2], ExternalID: fmt.Sprint(i / 2)})
	}
	// Each round's clicks are in a later second than the last round's, and its orders in the second after them.
	lastClicked, credited := make(map[int]int), make(map[int]int)
	for round := range 3 {
		for _, customer := range random.Perm(customers)[:5] {
			lastClicked[customer] = 2*customer + random.IntN(2)
			must(t, nodes[random.IntN(2)].main.follows(links[lastClicked[customer]]))
		}
		var orders []order
		for i := range 30 {
			customer := random.IntN(customers)
			orders = append(orders, order{ID: fmt.Sprint(round, "-", i), ExternalID: fmt.Sprint(customer), Amount: "3", Currency: "JPY", Time: time.Now()})
			if at, clicked := lastClicked[customer]; clicked {
				credited[at]++
			}
		}
		sendThroughAKill(t, nodes, nodes[round%2], orders)
	}
	wantOf := func(n int) string { return strings.Replace(fmt.Sprintf("%d [{JPY %d}]", n, 3*n), "{JPY 0}", "", 1) }
	var byChannel [2]int
	for i, l := range links {
		nodes[i%2].awaitSales(linkPath(l.Code), wantOf(credited[i]))
		byChannel[i%2] += credited[i]
	}
	got := nodes[0].awaitSales("/campaigns/spring", wantOf(byChannel[0]+byChannel[1]))
	if got.ConvertedLinks != len(credited) || got.Channels[0].String() != wantOf(byChannel[0]) || got.Channels[1].String() != wantOf(byChannel[1]) {
		t.Errorf("%d links converted, in the channels %v; want %d, and %v", got.ConvertedLinks, got.Channels, len(credited), byChannel)
	}
	nodes[1].awaitSales("/stats?channel=sms", wantOf(byChannel[1]))
}

// sendThroughAKill sends each order to both nodes at once, and then again while one of them is killed.
func sendThroughAKill(t *testing.T, nodes []*server, victim *server, orders []order) {
	var created atomic.Int64
	half := len(orders) / 2
	together(t, 2*half, func(i int) error {
		_, resp, err := exchange[order](nodes[i%2].client, http.MethodPost, "/conversions", orders[i/2])
		if resp.status == http.StatusCreated {
			created.Add(1)
		}
		return err
	})
	if created.Load() != int64(half) {
		t.Errorf("%d orders that were sent to both nodes were created %d times", half, created.Load())
	}
	// A crash may lose the clicks of its last 2 seconds, which the model could not know.
	time.Sleep(2100 * time.Millisecond)
	clients := []client{nodes[0].client, nodes[1].client}
	together(t, len(orders)+1, func(i int) error {
		if i == len(orders) {
			victim.kill()
			return nil
		}
		_, _, _ = exchange[order](clients[i%2], http.MethodPost, "/conversions", orders[i])
		return nil
	})
	victim.start()
	victim.client = victim.withKey(sharedAdminKey)
	for _, o := range orders {
		eventually(t, func() error {
			_, _, err := exchange[order](victim.client, http.MethodPost, "/conversions", o)
			return err
		})
	}
}

func ordersSentDuringAMoveAreAllCounted(t *testing.T, target string) {
	s := startServer(t)
	made := s.create(newLink{LongURL: example("offer"), Campaign: "spring"})
	var sent atomic.Int64
	var moved atomic.Bool
	together(t, 3, func(i int) error {
		if i == 0 {
			defer moved.Store(true)
			if status, outcome := s.shell.try("copy", "--live", "--to", target); status != exitDone {
				return fmt.Errorf("the move failed: %s", outcome.stderr)
			}
		}
		for i > 0 && !moved.Load() {
			time.Sleep(25 * time.Millisecond) // Unpaced, SQLite takes orders faster than a busy target can copy them.
			o := order{ID: fmt.Sprint(sent.Add(1)), Code: made.Code, Amount: "1", Currency: "JPY"}
			if _, _, err := exchange[order](s.client, http.MethodPost, "/conversions", o); err != nil {
				return err
			}
		}
		return nil
	})
	s.order(order{ID: "1", Code: made.Code, Amount: "1", Currency: "JPY"}, http.StatusOK)
	s.awaitSales("/campaigns/spring", fmt.Sprintf("%d [{JPY %[1]d}]", sent.Load()))
}
