package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
)

const (
	ownPassword = "correct horse battery"
	// copyAll lists the short URLs that a page's buttons would copy.
	copyAll = `[...document.querySelectorAll("[data-copy]")].map(e => e.dataset.copy)`
)

var adminPages = []string{
	"admin/users", "admin/teams", "admin/keys", "admin/domains", "admin/certificates", "admin/bans", "admin/reports",
	"admin/webhooks", "admin/audit", "admin/checks",
}

func TestAFirstTimeUsersWholePath(t *testing.T) {
	t.Parallel()
	for name, basePath := range map[string]string{"atTheRoot": "", "underABasePath": "/go"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newServer(t, "--base-url", "http://s.example"+basePath)
			s.basePath = basePath
			s.start()
			destination := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "You have arrived") }))
			t.Cleanup(destination.Close)
			b := openTab(t, s)
			b.allow(destination.URL)

			b.load(chromedp.Navigate(s.awaitAddress(regexp.MustCompile(`(http\S+/-/welcome\S+)\n`))), http.StatusOK)
			b.follow("main .primary")
			b.fill("password", ownPassword)
			b.enter(http.StatusOK)
			b.await(".notice", "Your password is set")

			b.fill("longURL", destination.URL+"/sale")
			b.enter(http.StatusOK)
			made := s.list("")[0]
			b.wantValue(`document.getElementById("made").href`, "http://s.example"+basePath+"/"+made.Code)
			b.eval("navigator.clipboard.writeText = text => document.title = text")
			b.click(".made .copy")
			b.await("title", made.ShortURL)

			visit := chromedp.Navigate(s.public.address + basePath + "/" + made.Code)
			b.load(visit, http.StatusOK)
			b.await("body", "You have arrived")
			s.awaitTotal(made.Code, total{Clicks: 1})
			b.open("/-/links")
			b.follow(".rows .short")
			b.wantValue(textScript("#clicks"), "1")
			wantText(t, "the clicks", b.download("[href*='format=csv']", "clicks-"+made.Code+".csv"), "desktop")

			b.follow("nav [href$=files]")
			b.upload("bulk", s.shell.file("people.csv", "name,url\nAda,"+example("ada")+"\nBo,"+example("bo")+"\n"))
			b.await("#job", "Rows found: 2")
			wantText(t, "the columns", b.text(".facts"), "Destination", "url")
			b.follow("[value=run]")
			b.load(chromedp.Reload(), http.StatusOK)
			b.await("#result", "Download")
			b.follow("nav [href$=files]")
			b.follow(".rows .short")
			sheet := b.download("#result", "people-short.csv")
			for _, person := range []string{"ada", "bo"} {
				wantText(t, "the result", sheet, example(person)+","+s.list("longURL=" + example(person))[0].ShortURL)
			}

			b.follow("nav [href$='admin/users']")
			b.follow("main [href$=bans]")
			b.fill("banned", "127.0.0.1")
			b.enter(http.StatusOK)
			b.load(visit, http.StatusGone)
			b.open("/-/links?status=banned")
			b.wantValue(copyAll, made.ShortURL)

			b.follow(".me")
			b.follow("[action$=sign-out] button")
			b.open("/-/overview")
			b.fill("name", "admin")
			b.fill("password", ownPassword)
			b.enter(http.StatusOK)
			b.wantValue("location.pathname", basePath+"/-/overview")
		})
	}
}

func TestEveryPageFitsAPhoneAndShowsMarkupAsText(t *testing.T) {
	t.Parallel()
	const markup = `"><i id=planted>`
	s := startServer(t)
	l := s.create(newLink{LongURL: example("?q=" + strings.ReplaceAll(markup, " ", "/")), Alias: "marked", Title: "title" + markup, Tags: []string{"tag" + markup}})
	visit := s.public.request(http.MethodGet, l.Code)
	visit.header.Set("Referer", "https://from.example/"+markup)
	s.public.want(visit, http.StatusFound)
	visit.header.Set("Referer", "https://<i>.example/")
	s.public.want(visit, http.StatusFound)
	s.awaitTotal(l.Code, total{Clicks: 2})
	s.main.want(s.main.form(l.Code+"+", "reason", "reason"+markup), http.StatusOK)
	b := signedInTab(t, s)
	b.do(chromedp.EmulateViewport(390, 800))
	wantPlain := func(texts ...string) {
		t.Helper()
		path := b.eval("location.pathname")
		wantText(t, path, b.text("main"), texts...)
		if b.eval(`document.querySelector("i") !== null`) == "true" {
			t.Errorf("%s took text for markup", path)
		}
		if b.eval("document.documentElement.scrollWidth > innerWidth") == "true" {
			t.Errorf("%s is wider than a phone", path)
		}
	}

	b.open("/-/files")
	b.upload("bulk", s.shell.file("<i id=planted>.csv", "url\n"+example(1)+"\n"))
	b.await("#job", "Rows found")
	wantPlain("<i id=planted>.csv")
	labels := []string{"title" + markup, "tag" + markup, `"><i/id=planted>`}
	shown := map[string][]string{
		"": labels, "links": labels, "link?code=marked": append(labels[:3:3], "from.example"), "overview": labels,
		"files": {"<i id=planted>.csv"}, "admin/reports": {"reason" + markup},
	}
	for _, path := range slices.Concat(adminPages, []string{"", "links", "links?q=" + markup, "link?code=marked", "overview", "files", "account", "api", "sign-in"}) {
		b.open("/-/" + path)
		wantPlain(shown[path]...)
	}
}

func TestARefusalStandsBesideItsFieldAndKeepsWhatWasTyped(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("taken"))
	b := signedInTab(t, s)
	b.open("/-/")
	b.click("main summary")
	b.fill("title", "Spring sale")
	b.fill("alias", "taken")
	for _, refused := range []struct {
		longURL, field string
		status         int
	}{{"ftp://", "longURL", http.StatusUnprocessableEntity}, {example(1), "alias", http.StatusConflict}} {
		b.fill("longURL", refused.longURL)
		b.enter(refused.status)
		b.wantValue(`[...document.querySelectorAll("[aria-invalid], [role=alert]")].map(e => e.name ?? e.id)`, refused.field+",about-"+refused.field)
		b.wantValue(`document.querySelector(".error").checkVisibility()`, "true")
		b.wantValue(`["longURL", "alias", "title"].map(name => document.querySelector("[name=" + name + "]").value)`, refused.longURL+",taken,Spring sale")
	}

	b.open("/-/link?code=taken&tab=edit")
	wantText(t, "the destination's hint", b.text("#about-longURL"), "cannot be changed")
	b.fill("title", "Edited")
	b.enter(http.StatusOK)
	if got := s.get("taken").Title; got != "Edited" {
		t.Errorf("the title is %q after an edit", got)
	}
}

func TestASelectionChangesOnlyTheTickedLinks(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, alias := range []string{"one", "two", "three"} {
		s.create(aliased(alias))
	}
	b := signedInTab(t, s)
	b.open("/-/links")
	b.click("[value='/one']")
	b.click("[value='/three']")
	b.follow("[value=disable]")
	b.await(".notice", "Links changed: 2")
	if got := codes(s.list("status=disabled")); !slices.Equal(got, []string{"three", "one"}) {
		t.Errorf("%v are disabled", got)
	}
	b.open("/-/links?status=disabled")
	b.click("[data-all]")
	b.fill("tags", "old")
	b.follow("[value=tag]")
	if got := codes(s.list("tag=old")); !slices.Equal(got, []string{"three", "one"}) {
		t.Errorf("%v are tagged", got)
	}
}

func TestASearchGoesOnUntilItHasReadEveryLink(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	// No link can be skipped for a word of only accented letters.
	oldest := s.create(aliased("needleé"))
	// This is more links than one request reads.
	for round := range 13 {
		links := make([]newLink, 1000)
		for i := range links {
			links[i].LongURL = example(1000*round + i)
		}
		s.createBatch(links)
	}
	admin, short := s.signIn("admin"), "links?q=%C3%A9"
	wantText(t, "the first page", admin.get(short, http.StatusOK).body, "Search older links")
	wantText(t, "the first page for a longer word", admin.get("links?q=needle", http.StatusOK).body, "needleé")
	b := signedInTab(t, s)
	b.open("/-/" + short)
	b.await("#rows", "needle")
	b.wantValue(copyAll, strings.Replace(oldest.ShortURL, "%C3%A9", "é", 1))
	b.wantValue(`document.getElementById("more").children.length`, "0")
}

func TestPagesFollowTheViewersLanguageAndTheme(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	asked := s.main.request(http.MethodGet, "-/sign-in")
	asked.header.Set("Accept-Language", "zh-TW,zh;q=0.9,en;q=0.8")
	wantText(t, "the page for Taiwan", s.main.want(asked, http.StatusOK).body, `<html lang="zh-Hant"`, "登入")

	b := signedInTab(t, s)
	b.open("/-/overview")
	b.follow("[name=theme][value=dark]")
	b.wantValue("getComputedStyle(document.documentElement).colorScheme", "dark")
	b.follow("[name=language][value=zh-Hans]")
	b.wantValue("[document.documentElement.lang, location.pathname]", "zh-Hans,/-/overview")
	b.load(chromedp.Navigate(s.public.address+"/missing"), http.StatusNotFound)
	b.await("h1", "链接")
}

func TestTheFirstAdminsBrowserSetsTheZoneOfEveryPage(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	b := openTab(t, s)
	b.setZone("Pacific/Honolulu")
	b.open("/-/welcome?token=" + s.loginToken("admin"))
	b.follow("button.primary")
	b.open("/-/overview")
	b.await("[data-zoned]", "Pacific/Honolulu")

	s.restart()
	s.addUser("mei", "member")
	mei := s.signIn("mei")
	wantText(t, "her page", mei.get("overview", http.StatusOK).body, "Pacific/Honolulu")
	wantText(t, "the answer", s.shell.run(exitDone, "zone", "Asia/Shanghai").stdout, "Asia/Shanghai")
	wantText(t, "her page", mei.get("overview", http.StatusOK).body, "Asia/Shanghai")

	mei.post("account", "do=zone&zone=Paris", http.StatusUnprocessableEntity)
	chosen := mei.post("account", "do=zone&zone=Europe/Paris", http.StatusSeeOther)
	wantText(t, "her cookies", fmt.Sprint(chosen.header["Set-Cookie"]), "duan_chosen_zone=Europe/Paris")
}

func TestTheRootOffersAFormOnlyIfAnyoneMayShorten(t *testing.T) {
	t.Parallel()
	closed := startServer(t)
	wantText(t, "the way on", closed.main.want(closed.main.form("", "longURL", example(1)), http.StatusFound).header.Get("Location"), "/-/")
	if links := closed.list(""); len(links) > 0 {
		t.Errorf("a stranger made %v", codes(links))
	}

	s := startServer(t, "--allow-anonymous")
	b := openTab(t, s)
	b.open("/")
	b.fill("longURL", example(1))
	b.enter(http.StatusOK)
	made := s.list("")[0]
	b.wantValue(copyAll, made.ShortURL)
	s.wantRedirect(made.Code, example(1))
}

func TestAnExportFromTheDashboardImportsIntoAnother(t *testing.T) {
	t.Parallel()
	from, to := startServer(t), startServer(t)
	from.create(aliased("moved"))
	b := signedInTab(t, to)
	b.open("/-/files")
	b.upload("import", to.shell.file("links.jsonl", from.signIn("admin").get("export?format=jsonl", http.StatusOK).body))
	b.await("#job", "Rows found: 1")
	b.follow("[value=run]")
	b.await("#job", "New links")
	to.wantRedirect("moved", example("moved"))
}

func TestAnAdminsFormsMakeKeysDomainsAndBansFromReports(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	admin := s.signIn("admin")
	key := regexp.MustCompile(`data-copy="([^"]+)"`).FindStringSubmatch(admin.post("admin/keys", "do=add&user=admin&scope=create", http.StatusOK).body)[1]
	l := s.withKey(key).create(aliased("reported"))
	wantNoText(t, "the list of keys", admin.get("admin/keys", http.StatusOK).body, key)

	admin.post("admin/domains", "do=add&host=more.example", http.StatusSeeOther)
	wantText(t, "the form for a new link", admin.get("", http.StatusOK).body, `<option value="more.example"`)

	s.main.want(s.main.form(l.Code+"+", "reason", "fraud"), http.StatusOK)
	admin.post("admin/reports", "do=code&id="+s.reports()[0].ID, http.StatusSeeOther)
	s.wantLinkStatus(l.Code, "banned")
	wantText(t, "the audit log", admin.get("admin/audit", http.StatusOK).body, "key.add", "domain.add", "ban.add")
}
