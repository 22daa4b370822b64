package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/animation"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
)

const latency = 200 * time.Millisecond

func (b *tab) addLatency() {
	b.t.Helper()
	slow := &network.Conditions{Latency: float64(latency.Milliseconds()), DownloadThroughput: -1, UploadThroughput: -1}
	_, err := chromedp.Call(b.ctx, network.EmulateNetworkConditionsByRule,
		network.EmulateNetworkConditionsByRuleParams{MatchedNetworkConditions: []*network.Conditions{slow}})
	must(b.t, err)
}

func (b *tab) disableScripts() {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
	must(b.t, err)
}

// clickAt returns a click on the place where something is now.
func (b *tab) clickAt(selector string) chromedp.Action[chromedp.Void] {
	b.t.Helper()
	const script = `(e => (e.scrollIntoView({block: "center"}), r = e.getBoundingClientRect(),
		JSON.stringify([r.x + r.width/2, r.y + r.height/2])))(document.querySelector(%q))`
	at := decode[[2]float64](b.t, b.eval(fmt.Sprintf(script, selector)))
	return chromedp.MouseClickXY(at[0], at[1])
}

// doubleClick clicks again at about the time when the first answer is due.
func (b *tab) doubleClick(selector string) {
	b.t.Helper()
	b.settle()
	click := b.clickAt(selector)
	b.do(click)
	time.Sleep(latency * 3 / 4)
	b.do(click)
}

func TestADoubleClickActsOnceWithoutScripts(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := openTab(t, s)
	b.disableScripts()
	b.addLatency()
	b.open("/-/welcome?token=" + s.loginToken("admin"))
	b.doubleClick("main .primary")
	b.await("main", "Choose a password")

	b.fill("name", "shop")
	b.doubleClick("[value=key]")
	b.await(".secret", "shop (admin)")
	key := b.text(".secret code")
	b.load(chromedp.Reload(), http.StatusOK)
	b.wantValue(textScript(".secret code"), key)
	if keys := s.mustCall(http.MethodGet, "/keys", "").body; strings.Count(keys, `"shop"`) != 1 {
		t.Errorf("the keys are %s", keys)
	}

	// The second click comes from a sign-in that the first has ended.
	b.fill("password", ownPassword)
	b.doubleClick("main .primary")
	b.await(".notice", "Your password is set")

	b.fill("longURL", example(1))
	b.click("summary")
	b.fill("alias", "mine")
	b.doubleClick(".paste button")
	b.await("#made", "/mine")

	b.open("/-/admin/users")
	b.fill("name", "mei")
	b.doubleClick("[value=add]")
	b.await(".secret", "Pass this link on to mei")
	_, invitation, _ := strings.Cut(b.text(".secret code"), "?")
	viewer{port: s.main}.post("welcome", invitation, http.StatusSeeOther)
}

func TestADoubleClickOnContinueSpendsOneVisit(t *testing.T) {
	t.Parallel()
	destination := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "You have arrived")
	}))
	t.Cleanup(destination.Close)
	s := startServer(t)
	b := openTab(t, s)
	b.allow(destination.URL)
	b.addLatency()

	door := s.createLimited(limitedLink{newLink: newLink{LongURL: destination.URL}, MaxVisits: 1, Password: "sesame"})
	b.open("/" + door.Code)
	b.fill("password", "sesame")
	b.doubleClick("button")
	b.await("body", "You have arrived")

	previewed := s.createLimited(limitedLink{newLink: newLink{LongURL: destination.URL}, MaxVisits: 1})
	b.allow(strings.TrimSuffix(previewed.ShortURL, "/"+previewed.Code))
	b.open("/" + previewed.Code + "+")
	b.doubleClick("main > form button")
	b.await("body", "You have arrived")

	for _, l := range []link{door, previewed} {
		s.awaitTotal(l.Code, total{Clicks: 1})
		b.load(chromedp.Navigate(b.root+"/"+l.Code), http.StatusGone)
		b.wantValue(textScript("h1"), "This link has been used up")
	}
}

func TestTheRowThatSlidesUnderThePointerIsNotHit(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, host := range []string{"a.example", "b.example", "c.example"} {
		s.addBan(ban{Host: host})
	}
	b := signedInTab(t, s)
	b.addLatency()
	b.open("/-/admin/bans")
	// With animations stopped, the second click comes at once however busy the machine is.
	setPace := func(rate float64) {
		_, err := chromedp.Call(b.ctx, animation.SetPlaybackRate, animation.SetPlaybackRateParams{PlaybackRate: rate})
		must(t, err)
	}
	_, err := chromedp.Call(b.ctx, animation.Enable, struct{}{})
	must(t, err)
	b.settle()
	setPace(0)
	b.follow("[value=remove]")
	b.eval(`addEventListener("click", e => window.hit = e.target.tagName)`)
	b.do(b.clickAt("[value=remove]"))
	b.wantValue("window.hit", "FORM")
	b.wantValue(textScript(".notice"), "Lifted the ban on a.example (Host).")

	setPace(1)
	b.follow("[value=remove]")
	b.wantValue(textScript("td:first-child"), "c.example")
}

func (v visitor) posted(path, form string) request {
	r := v.request(http.MethodPost, path)
	r.body = form
	return r
}

func TestAVisitorsFormGetsThroughAgainOnlyAsItWasSent(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, v := range s.listeners() {
		l := s.createLimited(limitedLink{newLink: newLink{LongURL: example("once")}, MaxVisits: 1, Password: "sesame"})
		token, another := tokenIn(v.get(l.Code, http.StatusOK)), tokenIn(v.get(l.Code, http.StatusOK))
		for range 2 {
			v.want(v.posted(l.Code+"+", another+"&reason=spam"), http.StatusOK)
		}
		for range 2 {
			v.wantLetThrough(v.posted(l.Code, token+"&password=sesame"), l)
		}
		for _, form := range []string{token, token + "&password=wrong", another + "&password=sesame", "password=sesame"} {
			wantHidden(t, v.want(v.posted(l.Code, form), http.StatusGone))
		}
		s.edit(l.Code, change{Disabled: new(true)})
		wantHidden(t, v.want(v.posted(l.Code, token+"&password=sesame"), http.StatusGone))
	}
	if reports := s.reports(); len(reports) != 2 {
		t.Errorf("two forms made the reports %v", reports)
	}
}

var shownSecret = regexp.MustCompile(`data-copy="([^"]+)"`)

func TestAFormsSecretIsShownAgainOnlyToItsSender(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member")
	admin := s.signIn("admin")
	form := admin.token("account") + "&do=key&scope=read&name=shop"
	key := shownSecret.FindStringSubmatch(admin.post("account", form, http.StatusOK).body)[1]
	s.restart()
	admin.port = s.main
	wantText(t, "the repeat", admin.post("account", form, http.StatusOK).body, key)
	wantNoText(t, "another user's repeat", s.signIn("mei").post("account", form, http.StatusConflict).body, key)
	wantNoText(t, "a stranger's repeat", viewer{port: s.main}.post("account", form, http.StatusUnauthorized).body, key)
	wantNoText(t, "a corrected form", admin.post("account", form+"2", http.StatusOK).body, key)

	old := fmt.Sprintf("form.token=%d.OLD&do=key&name=late", time.Now().Add(-25*time.Hour).Unix())
	wantText(t, "a form whose result may be gone", admin.post("account", old, http.StatusConflict).body, `value="late"`)
	wantNoText(t, "the keys", s.mustCall(http.MethodGet, "/keys", "").body, "late")
}

func aFormSentToBothNodesActsOnce(t *testing.T, p nodePair) {
	address, err := url.Parse(decode[struct {
		URL string `json:"url"`
	}](t, p[0].api.mustCall(http.MethodPost, "/login-links", "{}").body).URL)
	must(t, err)
	admin := viewer{port: p[0].visits}
	admin = admin.after(admin.post("welcome", address.RawQuery, http.StatusSeeOther))
	form := admin.token("account") + "&do=key&scope=read"
	l := p[0].api.createLimited(limitedLink{newLink: newLink{LongURL: example("twice")}, MaxVisits: 1})
	token := tokenIn(p[0].visits.as(crawler).get(l.Code, http.StatusOK))

	var pages, visits [4]response
	together(t, len(pages), func(i int) (err error) {
		node := p[i%2].visits
		if pages[i], err = node.send(admin.request(http.MethodPost, "account", form)); err != nil {
			return err
		}
		visits[i], err = node.send(node.posted(l.Code, token))
		return err
	})
	key := shownSecret.FindStringSubmatch(pages[0].body)[1]
	for i := range pages {
		wantText(t, "the page with the key", pages[i].body, key)
		wantText(t, "where the visitor goes", visits[i].header.Get("Location"), l.LongURL)
	}
}
