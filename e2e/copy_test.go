package e2e

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// belongings is one of everything that a store can hold.
type belongings struct {
	Member  string
	Revoked string
	Bulk    []result
	Order   newLink
	Ordered link
}

// copiedLinks is more than a copy takes in one step.
const copiedLinks = 2500

func nthCopied(i int) string { return example(fmt.Sprint("copied/", i, "/")) }

func fillForCopy(s *server) belongings { return fillWith(s, copiedLinks) }

func fillWith(s *server, plainLinks int) (b belongings) {
	for first := 0; first < plainLinks; first += 500 {
		links := make([]newLink, min(500, plainLinks-first))
		for i := range links {
			links[i] = newLink{LongURL: nthCopied(first + i), Channel: []string{"", "sms", "微信"}[i%3], Tags: []string{fmt.Sprint("tag", i%7)}}
		}
		b.Bulk = append(b.Bulk, s.createBatch(links)...)
	}
	member, revoked := s.addUser("mei", "member"), s.addKey("mei", "read")
	s.mustCall(http.MethodDelete, "/keys/"+revoked.ID, "")
	b.Member, b.Revoked, b.Order = member.key, revoked.Key, newLink{LongURL: example("order"), Reuse: new(false), IdempotencyKey: "order-1"}
	b.Ordered = member.create(b.Order)
	member.create(newLink{LongURL: example("文档"), Alias: "Docs/文档", Title: "短 😀"})
	s.mustCall(http.MethodPost, "/domains", `{"host":"go.example","homeURL":"https://example.com/","notFoundURL":"https://example.com/404"}`)
	s.createLimited(limitedLink{newLink: aliased("elsewhere"), Domain: "go.example", Password: "open sesame", ExpiresAt: time.Now().AddDate(100, 0, 0)})
	once := s.createLimited(limitedLink{newLink: aliased("once"), MaxVisits: 1})
	s.main.pressContinue(once.Code, once.LongURL)
	s.mustCall(http.MethodDelete, linkPath(s.create(aliased("deleted")).Code), "")
	s.create(newLink{LongURL: "https://bad.example/", Alias: "banned"})
	s.addBan(ban{Host: "bad.example", Note: "spam"})
	for i := range plainLinks * 3 / 5 {
		s.main.clickWith(b.Bulk[i*i%plainLinks].Link.Code, http.Header{"Referer": {fmt.Sprintf("https://site%d.example/", i%300)}})
	}
	s.main.as(crawler).get(b.Bulk[0].Link.Code, http.StatusFound)
	s.order(order{ID: "订单/1", Code: b.Bulk[0].Link.Code, Amount: "19.90", Currency: "CNY"}, http.StatusCreated)
	return b
}

// fillTeam adds a team, which has a link of its own and that of a user who has left.
func fillTeam(s *server) {
	s.addTeam("sales")
	s.setMember("sales", "mei", "editor")
	s.create(newLink{LongURL: example("shared"), Team: "sales"})
	s.addUser("leaver", "member").create(aliased("inherited"))
	s.mustCall(http.MethodDelete, "/users/leaver?giveTo=sales", "")
}

// portrait is what a server says of a store, by route.
func portrait(s *server, b belongings, day time.Time) map[string]string {
	period := "?interval=hour&from=" + day.AddDate(0, 0, -1).Format(time.RFC3339) + "&to=" + day.AddDate(0, 0, 2).Format(time.RFC3339)
	said := make(map[string]string)
	for _, route := range []string{
		"/stats" + period, "/stats" + period + "&channel=sms", "/stats" + period + "&tag=tag1", "/stats/top" + period,
		linkPath(b.Bulk[0].Link.Code) + "/stats" + period, "/links?tag=tag3&limit=1000", "/export", "/users", "/bans", "/domains", "/audit",
		"/teams", "/conversions",
	} {
		said[route] = s.mustCall(http.MethodGet, route, "").body
	}
	clicks, _ := s.feed("limit=1000")
	said["/clicks"] = encode(s.t, clicks)
	return said
}

// wantWorking changes nothing in the store that a portrait shows.
func (b belongings) wantWorking(s *server) {
	s.t.Helper()
	s.withKey(b.Member).wantReused(b.Order, b.Ordered)
	s.wantReused(newLink{LongURL: nthCopied(0), Tags: []string{"tag0"}}, *b.Bulk[0].Link)
	s.withKey(b.Revoked).wantCallRefused(http.MethodGet, "/links", "", http.StatusUnauthorized, "unauthorized")
	s.wantRefused(newLink{LongURL: example(1), Alias: "docs/文档"}, http.StatusConflict, "alias-taken")
	s.main.want(s.main.request(http.MethodHead, b.Ordered.Code), http.StatusFound)
	for _, gone := range []string{"once", "deleted", "banned"} {
		s.main.get(gone, http.StatusGone)
	}
}

func TestAStoreCopiedThroughEveryEngineAndBackIsUnchanged(t *testing.T) {
	s := newServer(t)
	from, day := "sqlite:"+filepath.Join(s.shell.home, "first.db"), time.Now().UTC().Truncate(24*time.Hour)
	serve := func(store string) {
		// The node keeps its data folder, and so the key that its first start made.
		s.flags = []string{"--store", store, "--base-url", "http://short.test", "--mutable-links", "--keep-clicks", "30d"}
		s.start()
	}
	serve(from)
	hook := s.addWebhook(refusedReceiver, "link.created")
	b := fillForCopy(s)
	fillTeam(s)
	s.restart()
	want := portrait(s, b, day)
	waiting := s.awaitWebhook(hook.ID, func(w webhook) bool { return w.Waiting > copiedLinks }).Waiting
	s.stop()

	moveTo := func(name, to string) {
		wantText(t, "the outcome", s.shell.run(exitDone, "copy", "--from", from, "--to", to).stdout, "Copied and verified.")
		wantText(t, "a second copy", s.shell.run(exitFailed, "copy", "--from", from, "--to", to).stderr, "not empty")
		serve(to)
		got := portrait(s, b, day)
		for route := range want {
			if got[route] != want[route] {
				t.Fatalf("on %s, %s gives\n%.1500s\nwant\n%.1500s", name, route, got[route], want[route])
			}
		}
		if got := fetch[webhook](s.client, "/webhooks/"+hook.ID).Waiting; got != waiting {
			t.Errorf("on %s, %d events wait, want %d", name, got, waiting)
		}
		b.wantWorking(s)
		s.stop()
		from = to
	}
	for _, engine := range cluster.Engines {
		to := clustertest.NewStore(t, clustertest.Start(t, engine))
		// The first try breaks off in its second step: the oldest links go last.
		relay := relayTo(t, to)
		loseCommit(relay, nthCopied(0))
		wantText(t, "the failure", s.shell.run(exitFailed, "copy", "--from", from, "--to", relay.URL).stderr, "run it again to resume")
		wantText(t, "a start on half a copy", newServer(t, "--store", to).refusedStart(), "has not finished")
		moveTo(string(engine), to)
	}
	moveTo("SQLite", "sqlite:"+filepath.Join(s.shell.home, "last.db"))

	serve(from)
	for _, r := range b.Bulk[:20] {
		must(t, s.main.follows(*r.Link))
	}
	must(t, s.main.follows(s.create(newLink{LongURL: example("new")})))
}
