package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

const (
	iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_6 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
		"Version/18.6 Mobile/15E148 Safari/604.1"
	inWeChat = iPhone + " MicroMessenger/8.0.61"
)

// behindProxy lets a test choose its visitors' addresses and countries.
var behindProxy = []string{"--trusted-proxies", "127.0.0.0/8", "--country-header", "X-Country"}

// rule returns the JSON of a rule that leads to example(name).
func rule(name, conditions string) string {
	return fmt.Sprintf(`{"name":%q,"longURL":%q,%s}`, name, example(name), conditions)
}

func withRules(rules ...string) string { return `"rules":[` + strings.Join(rules, ",") + `]` }

// routed returns a request for a link to example(alias), with further members.
func routed(alias string, members ...string) string {
	return fmt.Sprintf(`{"alias":%q,"longURL":%q,%s}`, alias, example(alias), strings.Join(members, ","))
}

func (c client) createRouted(alias string, members ...string) {
	c.t.Helper()
	c.mustCall(http.MethodPost, "/links", routed(alias, members...))
}

func (c client) patch(code string, members ...string) {
	c.t.Helper()
	c.mustCall(http.MethodPatch, linkPath(code), "{"+strings.Join(members, ",")+"}")
}

// wantDetail fails unless a call is refused with a status, in words that include detail.
func (c client) wantDetail(method, path, body string, status int, detail string) {
	c.t.Helper()
	resp, err := c.call(method, path, body)
	if err == nil || resp.status != status || !strings.Contains(err.Error(), detail) {
		c.t.Errorf("%.200s gave %v, want %d with %q", body, err, status, detail)
	}
}

// wantSent fails unless a request is sent to example(name). headers are names and values in turn.
func (v visitor) wantSent(method, path, name string, headers ...string) {
	v.t.Helper()
	r := v.request(method, path)
	for i := 0; i < len(headers); i += 2 {
		r.header.Set(headers[i], headers[i+1])
	}
	if resp := v.do(r); resp.status != http.StatusFound || resp.header.Get("Location") != example(name) {
		v.t.Errorf("%s %s with %q gave %v, want %s", method, path, headers, resp, example(name))
	}
}

// pressContinue spends one visit of a link that allows only a few.
func (v visitor) pressContinue(path, destination string) {
	v.t.Helper()
	v.wantLetThrough(v.request(http.MethodPost, path), link{LongURL: destination})
}

// awaitRouted waits for statistics such as "3 clicks, 0 bots, 1 fallbacks, [{a 2} {default 1}]".
func (c client) awaitRouted(path, want string) {
	c.t.Helper()
	eventually(c.t, func() error {
		r := fetch[struct {
			total
			Fallbacks int64   `json:"fallbacks"`
			Rules     []share `json:"rules"`
		}](c, path)
		if got := fmt.Sprintf("%d clicks, %d bots, %d fallbacks, %v", r.Clicks, r.Bots, r.Fallbacks, r.Rules); got != want {
			return fmt.Errorf("%s gives %s, want %s", path, got, want)
		}
		return nil
	})
}

func TestTheFirstRuleThatHoldsGivesTheDestinationAndIsCounted(t *testing.T) {
	t.Parallel()
	s := startServer(t, behindProxy...)
	s.createRouted("app", `"editable":true`, `"campaign":"spring"`, withRules(
		rule("past", `"until":"2001-01-01T00:00:00Z"`),
		rule("poster", `"query":{"from":"海报"}`),
		rule("ios-cn", `"systems":["ios"],"countries":["cn"]`),
		rule("ios", `"systems":["iOS"],"devices":["Mobile"],"browsers":["safari"]`),
		rule("zh", `"languages":["zh"]`),
		rule("de", `"countries":["DE"],"from":"2001-01-01T00:00:00Z"`),
	))
	// A GET takes the shortcut, and a HEAD goes through net/http.
	for _, method := range []string{http.MethodGet, http.MethodHead} {
		s.main.wantSent(method, "app", "app", "Accept-Language", "en,zh;q=0.9")
		s.main.wantSent(method, "app", "zh", "Accept-Language", "zh-TW,en;q=0.9")
		s.public.as(iPhone).wantSent(method, "app?x=1&from=%E6%B5%B7%E6%8A%A5", "poster")
		s.public.as(iPhone).wantSent(method, "app", "ios-cn", "X-Country", "CN")
		s.public.as(iPhone).wantSent(method, "app", "ios", "X-Country", "DE")
		s.public.as("curl/8").wantSent(method, "app", "de", "X-Country", "DE")
	}
	// Clicks keep the name that their rule had, though they are still in the journal.
	s.patch("app", withRules(rule("apple", `"systems":["iOS"]`)))
	s.main.as(iPhone).wantSent(http.MethodGet, "app", "apple")
	s.restart()
	s.main.as(iPhone).wantSent(http.MethodGet, "app", "apple")
	const want = "7 clicks, 1 bots, 0 fallbacks, [{apple 2} {default 1} {ios 1} {ios-cn 1} {poster 1} {zh 1}]"
	for _, path := range []string{"/links/app/stats", "/stats", "/stats?campaign=spring"} {
		s.awaitRouted(path, want)
	}
	wantText(t, "duan stats", s.shell.run(exitDone, "stats", "app").stdout, "RULES", "ios-cn")
	wantText(t, "a search", fmt.Sprint(codes(s.list("q=apple"))), "app")
}

func TestAVisitorStaysInOneSliceAcrossARestart(t *testing.T) {
	t.Parallel()
	s := startServer(t, behindProxy...)
	for _, alias := range []string{"test", "other"} {
		s.createRouted(alias, withRules(rule("a", `"percent":20`), rule("b", `"percent":50`)))
	}
	const visitors = 600
	places := func(alias string) (places []string) {
		for i := range visitors {
			resp := s.main.want(s.main.request(http.MethodGet, alias).from(nthAddress(i)), http.StatusFound)
			wantNoText(t, "the headers", fmt.Sprint(resp.header), "Set-Cookie")
			places = append(places, resp.header.Get("Location"))
		}
		return places
	}
	first, other := places("test"), places("other")
	s.restart()
	taken, inBoth := map[string]int{}, 0
	for i, place := range places("test") {
		if place != first[i] {
			t.Fatalf("visitor %d went to %s, and then to %s", i, first[i], place)
		}
		taken[place]++
		if place == example("a") && other[i] == place {
			inBoth++
		}
	}
	// The store's key is random. Each margin is over five standard deviations.
	for name, percent := range map[string]int{"a": 20, "b": 50, "test": 30} {
		if got := 100 * taken[example(name)] / visitors; got < percent-11 || got > percent+11 {
			t.Errorf("%s took %d%%, want about %d%%", name, got, percent)
		}
	}
	if inBoth > visitors/10 {
		t.Errorf("%d visitors are in the first slice of both links, want about 4%%", inBoth)
	}
}

func TestTheFallbackAppliesOnlyBeforeTheStartAndAfterTheEnd(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	fallback := `"fallbackURL":"` + example("over") + `"`
	future := `"startsAt":"2999-01-01T00:00:00Z"`
	s.createRouted("soon", future)
	s.createRouted("soon", future) // is the same link, though its status is not active
	wantText(t, "the page", s.main.get("soon", http.StatusNotFound).body, "does not work yet")
	s.wantStatus("soon+", http.StatusNotFound)
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/soon", "").body, `"status":"scheduled"`, `"scheduled":true`)
	s.patch("soon", `"startsAt":"`+time.Now().Add(200*time.Millisecond).Format(time.RFC3339Nano)+`"`)
	eventually(t, func() error { return s.main.reaches("soon", example("soon")) })
	wantNoText(t, "the link", s.mustCall(http.MethodGet, "/links/soon", "").body, "scheduled")

	s.createRouted("sale", fallback, future)
	s.wantRedirect("sale", example("over"))
	s.main.wantSent(http.MethodHead, "sale", "over")
	s.main.as(crawler).wantSent(http.MethodGet, "sale", "over")
	s.awaitRouted("/links/sale/stats", "0 clicks, 1 bots, 2 fallbacks, []")
	s.patch("sale", `"startsAt":null`, `"maxVisits":1`)
	s.main.pressContinue("sale", example("sale"))
	s.main.wantSent(http.MethodGet, "sale", "over")
	s.patch("sale", `"maxVisits":0`, `"expiresAt":"2001-01-01T00:00:00Z"`)
	s.main.wantSent(http.MethodGet, "sale", "over")
	s.awaitRouted("/links/sale/stats", "1 clicks, 1 bots, 4 fallbacks, [{default 1}]")
	// A shipment that holds nothing but a fallback is not taken for an empty one.
	s.main.wantSent(http.MethodGet, "sale", "over")
	s.awaitRouted("/stats", "2 clicks, 1 bots, 5 fallbacks, [{default 2}]")

	lift := s.addBan(ban{Code: "sale"})
	s.wantStatus("sale", http.StatusGone)
	lift()
	for _, lapse := range []string{`"title":"expired"`, `"expiresAt":null,` + future} {
		s.patch("sale", `"disabled":true`, lapse)
		s.wantStatus("sale", http.StatusGone)
		s.wantStatus("sale+", http.StatusGone)
	}
}

func TestAnAppsBrowserIsAskedToHandTheLinkOnAndUsesNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createRouted("once", `"openInBrowser":true`, `"maxVisits":1`)
	app := s.public.as(inWeChat)
	for language, want := range map[string]string{"en": "Open this link in your browser", "zh-CN": "请在浏览器中打开", "zh-TW": "請在瀏覽器中開啟"} {
		r := app.request(http.MethodGet, "once?a=1")
		r.header.Set("Accept-Language", language)
		page := app.want(r, http.StatusOK).body
		wantText(t, "the page", page, want, "/once?a=1")
		wantNoText(t, "the page", page, example("once"))
	}
	s.public.as(iPhone).pressContinue("once", example("once"))
	s.awaitRouted("/links/once/stats", "1 clicks, 0 bots, 0 fallbacks, [{default 1}]")
	app.get("once", http.StatusGone)
}

func TestPreviewFetchersGetTheCardAndEveryoneElseTheRedirect(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createRouted("news", `"card":{"title":"\"><script>春","description":"D","image":"https://pictures.example/a.png?b&c"}`)
	for _, v := range s.listeners() {
		page := v.as(crawler).get("news", http.StatusOK).body
		wantText(t, "the card", page, `property="og:title" content="&#34;&gt;&lt;script&gt;春"`,
			`property="og:description" content="D"`, `property="og:image" content="https://pictures.example/a.png?b&amp;c"`)
		wantNoText(t, "the card", page, "<script>")
	}
	for _, agent := range []string{browser, inWeChat, "curl/8", "Googlebot/2.1"} {
		s.main.as(agent).wantSent(http.MethodGet, "news", "news")
	}
	s.awaitTotal("news", total{Clicks: 2, Bots: 4})
	s.addBan(ban{Host: "pictures.example"})
	wantNoText(t, "the card", s.main.as(crawler).get("news", http.StatusOK).body, "pictures.example")
	s.createRouted("soon", `"card":{"title":"Soon"}`, `"startsAt":"2999-01-01T00:00:00Z"`, `"fallbackURL":"`+example("meanwhile")+`"`)
	early := s.main.as(crawler).get("soon", http.StatusOK).body
	wantText(t, "the card before the start", early, `content="Soon"`, example("meanwhile"))
	wantNoText(t, "the card before the start", early, example("soon"))
	s.patch("news", `"card":null`)
	s.main.as(crawler).wantSent(http.MethodGet, "news", "news")
}
