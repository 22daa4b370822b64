package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

func TestAWebhookGetsEachEventThatItAskedFor(t *testing.T) {
	t.Parallel()
	s := startServer(t, toLoopback...)
	s.create(aliased("earlier"))
	all, few := startReceiver(t), startReceiver(t)
	hook := s.addWebhook(all.URL, allEvents...)
	s.addWebhook(few.URL, "link.changed")

	request := newLink{LongURL: example("offer"), Channel: "sms", Campaign: "春季", ExternalID: "C-1", Tags: []string{"a"}}
	made := s.create(request)
	s.wantReused(request, made)
	s.wantRefused(newLink{LongURL: example(0), Alias: "earlier"}, http.StatusConflict, "alias-taken")
	if got := all.await("link.created", 1)[0]; got.Code != made.Code || got.LongURL != made.LongURL || !got.Time.Equal(made.CreatedAt) {
		t.Errorf("link.created is %+v for %+v", got, made)
	}
	batch := make([]newLink, 1000)
	for i := range batch {
		batch[i] = newLink{LongURL: example(i)}
	}
	s.createBatch(batch)
	s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"old","longURL":"https://example.com/old"}]}`)
	s.edit(made.Code, change{Title: new("First")})
	s.edit(made.Code, change{Title: new("First")})
	s.mustCall(http.MethodPost, "/links/edit", `{"where":{"tag":"a"},"set":{"title":"Second"}}`)
	s.main.clickWith(made.Code, http.Header{"Referer": {"https://news.example/a"}})
	s.main.want(s.main.form(made.Code+"+", "reason", "Steals passwords"), http.StatusOK)

	all.await("link.created", 1002)
	if got := few.await("link.changed", 2)[1]; got.Code != made.Code || got.Title != "Second" {
		t.Errorf("the last link.changed is %+v", got)
	}
	if got := all.await("link.clicked", 1)[0]; got.Campaign != "春季" || got.ExternalID != "C-1" || got.Source != "news.example" {
		t.Errorf("link.clicked is %+v", got)
	}
	if got := all.await("report.created", 1)[0]; got.ID != s.reports()[0].ID || got.Reason != "Steals passwords" {
		t.Errorf("report.created is %+v", got)
	}
	few.await("link.created", 0)
	s.awaitWebhook(hook.ID, func(w webhook) bool { return w.Waiting == 0 })
	wantNoText(t, "the list", s.mustCall(http.MethodGet, "/webhooks", "").body, hook.Secret)
	s.wantCallRefused(http.MethodGet, "/clicks", "", http.StatusConflict, "conflict")

	s.mustCall(http.MethodDelete, "/webhooks/"+hook.ID, "")
	s.edit(made.Code, change{Disabled: new(true)})
	few.await("link.changed", 3)
	all.await("link.changed", 2)
}

func TestASecondImplementationVerifiesTheSignatures(t *testing.T) {
	t.Parallel()
	node := newNodeProject(t, "standardwebhooks")
	s, r := startServer(t, toLoopback...), startReceiver(t)
	added := s.shell.run(exitDone, "webhook", "add", r.URL, "--events", "link.created")
	s.create(newLink{LongURL: example("a&b"), Title: "<短> \u2028 😀"})
	r.await("link.created", 1)
	listed := decode[webhook](t, s.shell.run(exitDone, "webhook", "list", "--json").stdout)
	s.shell.run(exitDone, "webhook", "test", listed.ID)

	requests := r.requests()
	forged := requests[0]
	forged.Body = strings.Replace(forged.Body, "example.com", "example.org", 1)
	file := node.shell.file("requests.json", encode(t, append(requests, forged)))
	got := node.runScript("verify-webhooks.mjs", added.lines()[0], file)
	if want := "valid link.created\nvalid webhook.test\ninvalid: No matching signature found\n"; got != want {
		t.Errorf("the verdicts are\n%swant\n%s", got, want)
	}
}

func TestAFailedDeliveryWaitsAndIsRepeatedAsItWas(t *testing.T) {
	t.Parallel()
	s, r := startServer(t, toLoopback...), startReceiver(t)
	r.status.Store(http.StatusInternalServerError)
	hook := s.addWebhook(r.URL, "link.created")
	s.create(newLink{LongURL: example("private"), Alias: "erased"})
	failed := s.awaitWebhook(hook.ID, func(w webhook) bool { return w.Failures > 0 })
	try := failed.Deliveries[0]
	if try.Delivered || try.Status != http.StatusInternalServerError || failed.NextTryAt.Sub(try.Time) < 4*time.Second {
		t.Errorf("after a failure the webhook is %+v", failed)
	}
	s.create(aliased("later"))
	s.mustCall(http.MethodPost, "/links/erase", `{"code":"erased"}`)
	s.kill()
	r.status.Store(http.StatusOK)
	s.start()

	if got := r.await("link.created", 2); got[0].Code != "erased" || got[0].LongURL != "" || got[1].Code != "later" {
		t.Errorf("the events are %+v", got)
	}
	requests := r.requests()
	accepted := slices.IndexFunc(requests, func(p posted) bool { return p.accepted })
	if got := requests[accepted].Header.Get("Webhook-Id"); got != try.ID {
		t.Errorf("the repeat has the id %q, want %q", got, try.ID)
	}
	s.awaitWebhook(hook.ID, func(w webhook) bool { return w.Waiting == 0 && w.Failures == 0 })
	s.shell.run(exitDone, "webhook", "resend", hook.ID, try.ID)
	r.await("link.created", 2)
	if got := len(r.requests()); got != len(requests)+1 {
		t.Errorf("sending again made %d requests", got-len(requests))
	}
}

func TestAReceiverThatHangsHoldsUpNothingElse(t *testing.T) {
	t.Parallel()
	reached, release := make(chan bool, 1), make(chan bool)
	hanging := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		select {
		case reached <- true:
		default:
		}
		<-release
	}))
	defer hanging.Close()
	defer close(release)
	s, r := startServer(t, toLoopback...), startReceiver(t)
	slow := s.addWebhook(hanging.URL, allEvents...)
	s.addWebhook(r.URL, allEvents...)
	s.create(aliased("first"))
	<-reached
	must(t, s.main.follows(s.create(aliased("second"))))
	r.await("link.created", 2)
	r.await("link.clicked", 1)
	if got := fetch[webhook](s.client, "/webhooks/"+slow.ID); got.Waiting != 3 {
		t.Errorf("the slow webhook is %+v, want 3 events waiting", got)
	}
	s.stop()
}

func TestWebhooksReachLoopbackOnlyIfAllowedAndFollowNoRedirect(t *testing.T) {
	t.Parallel()
	s, r := startServer(t), startReceiver(t)
	byAddress := s.addWebhook(r.URL, "link.created")
	byName := s.addWebhook(strings.Replace(r.URL, "127.0.0.1", "localhost", 1), "link.created")
	wantText(t, "the warning", byAddress.Warning, "--webhook-networks")
	for _, hook := range []webhook{byAddress, byName} {
		wantText(t, "the test", s.shell.run(exitFailed, "webhook", "test", hook.ID).stdout, "private address")
	}
	if got := r.requests(); len(got) > 0 {
		t.Errorf("the receiver got %v", got)
	}

	s.flags = toLoopback
	s.restart()
	r.status.Store(http.StatusTemporaryRedirect)
	if got := s.testWebhook(byName.ID); got.Delivered || got.Status != http.StatusTemporaryRedirect || len(r.requests()) != 1 {
		t.Errorf("a redirect gave %+v after %d requests", got, len(r.requests()))
	}
}

func TestABadWebhookIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const url = refusedReceiver
	for _, c := range []struct {
		request webhook
		reason  string
	}{
		{webhook{URL: "ftp://127.0.0.1/", Events: allEvents}, "invalid-url"},
		{webhook{URL: url + strings.Repeat("a", 2000), Events: allEvents}, "invalid-url"},
		{webhook{URL: url, Events: []string{}}, "invalid-field"},
		{webhook{URL: url, Events: []string{"link.visited"}}, "invalid-field"},
	} {
		s.wantCallRefused(http.MethodPost, "/webhooks", encode(t, c.request), http.StatusUnprocessableEntity, c.reason)
	}
	withUser := s.shell.run(exitFailed, "webhook", "add", "http://me:secret@127.0.0.1:1/", "--events", "link.created")
	wantText(t, "the refusal", withUser.stderr, "user information")
	for range 20 {
		s.addWebhook(url, "report.created")
	}
	oneMore := encode(t, webhook{URL: url, Events: allEvents})
	s.wantCallRefused(http.MethodPost, "/webhooks", oneMore, http.StatusUnprocessableEntity, "invalid-field")
	wantText(t, "the refusal", newServer(t, "--webhook-networks", "inside").refusedStart(), "--webhook-networks")
}

func TestWithNoWebhookNoEventOrSingleClickIsWritten(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(aliased("a"))
	must(t, s.main.follows(made))
	s.main.want(s.main.form("a+", "reason", "fraud"), http.StatusOK)
	s.awaitTotal("a", total{Clicks: 1})
	s.mustCall(http.MethodPost, "/links/erase", `{"code":"a"}`)
	s.stop()
	s.inStore(func(db *sqlstore.SQLite) {
		for _, kind := range []store.Kind{
			store.KindClick, store.KindClickPlace, store.KindClickErasure, store.KindIntent,
			store.KindLinkCreated, store.KindLinkChanged, store.KindReportCreated, store.KindDelivery,
		} {
			if records, err := db.ListRecords(t.Context(), store.RecordQuery{Kind: kind, Limit: 1}); len(records) > 0 || err != nil {
				t.Errorf("the store has a record of the kind %s (%v)", kind, err)
			}
		}
	})
}

// everyEventArrivesThroughKills has two nodes killed in turn, in the middle of their work,
// while the receiver fails.
func everyEventArrivesThroughKills(t *testing.T, address string) {
	flags := nodeFlags(address, slices.Concat(toLoopback, []string{"--keep-clicks", "1d"})...)
	nodes := []*server{startServer(t, flags...)}
	r := startReceiver(t)
	hook := nodes[0].withKey(sharedAdminKey).addWebhook(r.URL, "link.created", "link.changed", "link.clicked")
	nodes = append(nodes, startServer(t, flags...))
	r.status.Store(http.StatusServiceUnavailable)
	for round := range 4 {
		node := nodes[round%2]
		api := node.withKey(sharedAdminKey)
		traffic := startLoad(t, 3, func(int) error {
			made, _, err := api.tryCreate(newLink{LongURL: example(round), Reuse: new(false)})
			if err == nil {
				_, err = api.tryEdit(made.Code, change{Title: new("changed")})
			}
			if err == nil {
				err = node.main.follows(made)
			}
			return err
		})
		traffic.awaitSteps(t, 20)
		if round == 1 { // The receiver has refused a delivery, and some clicks are past the buffer.
			api.awaitWebhook(hook.ID, func(w webhook) bool { return w.Failures > 0 && fetch[total](api, "/stats").Clicks > 0 })
			r.status.Store(http.StatusOK)
		}
		node.kill()
		traffic.wait(t)
		node.start()
	}
	nodes[0].stop()
	nodes[1].restart()

	api := nodes[1].withKey(sharedAdminKey)
	links := api.list("limit=1000")
	changed := slices.DeleteFunc(slices.Clone(links), func(l link) bool { return l.Title == "" })
	clicks := int(fetch[total](api, "/stats").Clicks)
	for eventType, want := range map[string][]link{"link.created": links, "link.changed": changed} {
		arrived := make(map[string]bool)
		for _, e := range r.await(eventType, len(want)) {
			arrived[e.Code] = true
		}
		if len(arrived) != len(want) {
			t.Errorf("%s arrived for %d links of %d", eventType, len(arrived), len(want))
		}
	}
	r.await("link.clicked", clicks)
	if kept, _ := api.feed(""); len(kept) != clicks {
		t.Errorf("%d clicks are kept, and %d counted", len(kept), clicks)
	}
}

func TestAnAdminAddsTestsAndRepeatsAWebhookInTheDashboard(t *testing.T) {
	t.Parallel()
	s, r := startServer(t, toLoopback...), startReceiver(t)
	b := signedInTab(t, s)
	b.open("/-/admin/webhooks")
	b.fill("url", r.URL+"/"+strings.Repeat("long", 50))
	b.press(`[value=add]`, http.StatusUnprocessableEntity)
	b.await("main", "Choose at least one event")
	b.click(`[name="link.created"]`)
	b.press(`[value=add]`, http.StatusOK)
	wantText(t, "the page", b.eval("document.body.innerHTML"), "whsec_")

	s.create(aliased("a"))
	r.await("link.created", 1)
	r.status.Store(http.StatusGone)
	b.open("/-/admin/webhooks")
	b.press(`[value=test]`, http.StatusOK)
	b.await(".notice.warn", "It did not arrive. Refused with the status 410")
	r.status.Store(http.StatusOK)
	b.follow(`td a.button`)
	b.press(`tr:last-child [value=resend]`, http.StatusOK)
	b.await("body", "Result: Delivered")
	b.wantValue("document.documentElement.scrollWidth > innerWidth", "false")
	if got := r.requests(); len(got) != 3 || got[2].Header.Get("Webhook-Id") != got[0].Header.Get("Webhook-Id") {
		t.Error("the receiver got", fmt.Sprint(got))
	}
}

func TestTheDashboardWarnsOfAWebhooksPrivateAddress(t *testing.T) {
	t.Parallel()
	s, r := startServer(t), startReceiver(t)
	added := s.signIn("admin").post("admin/webhooks", "do=add&link.created=on&url="+r.URL, http.StatusOK).body
	wantText(t, "the answer", added, `class="notice warn"`, "The address is private", "whsec_")
}
