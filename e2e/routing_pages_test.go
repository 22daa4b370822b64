package e2e

import (
	"errors"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"testing"
)

// inPlace takes a step that must renew the editor of rules, and leave the rest of the page.
func (b *tab) inPlace(step func()) {
	b.t.Helper()
	b.eval(`window.editor = document.getElementById("routing")`)
	step()
	eventually(b.t, func() error {
		if b.eval(`window.editor?.isConnected`) != "false" {
			return errors.New("the editor was not renewed in place")
		}
		return nil
	})
}

func TestRulesAreStartedTriedAndChangedInTheDashboard(t *testing.T) {
	t.Parallel()
	s := startServer(t, behindProxy...)
	b := signedInTab(t, s)
	b.open("/-/")
	// The names have dots, so a selector needs them quoted.
	fill := func(name, value string) { b.fill("'"+name+"'", value) }
	step := func(value string) {
		b.inPlace(func() { b.click(`[name="form.step"][value="` + value + `"]`) })
	}

	fill("longURL", example("app")+"?utm_source=old&a=1#top")
	fill("alias", "app")
	fill("utm_source", "海报 1")
	b.click("#routing > summary")
	b.click("[name=editable]")
	step("stores")
	step("test")
	fill("rule.0.longURL", example("apple"))
	fill("rule.2.longURL", example("b"))
	step("try")
	b.await("#rule-2 .error", "Rule 2: the URL is empty")
	step("remove.1")
	fill("try.system", "Windows")
	fill("try.country", "de")
	b.inPlace(func() { b.do(enterKey) })
	const utm = "utm_source=%E6%B5%B7%E6%8A%A5+1"
	wantText(t, "the trial", b.text("#tried"), "50% · B → "+example("b"), "50% · Default → "+example("app"))
	s.wantStatus("app", http.StatusNotFound)
	b.press("#routing .primary", http.StatusOK)
	must(t, s.main.as(iPhone).reaches("app", example("apple")+"?"+utm))
	wantText(t, "the destination", s.get("app").LongURL, example("app")+"?a=1&"+utm+"#top")

	s.awaitRouted("/links/app/stats", "1 clicks, 0 bots, 0 fallbacks, [{App Store 1}]")
	b.open("/-/link?code=app")
	wantText(t, "the rules", b.text(".routes"), "App Store", "Systems: iOS", "Percent of visitors: 50")
	b.await(".columns", "App Store")
	b.press(`a[href*="link/routing"]`, http.StatusOK)
	step("up.1")
	fill("rule.0.percent", "100")
	fill("fallbackURL", example("over"))
	fill("startsAt", "2001-01-01T00:00")
	fill("try.time", "2000-01-01T00:00")
	step("try")
	wantText(t, "the trial", b.text("#tried"), "Scheduled", example("over"))
	fill("card.title", "Our app")
	b.enter(http.StatusOK)
	b.await(".notice.good", "Saved your changes")
	must(t, s.main.as(iPhone).reaches("app", example("b")+"?"+utm))
	wantText(t, "the card", s.main.as(crawler).get("app", http.StatusOK).body, "Our app")
}

func TestTheRuleEditorChangesOnlyWhatItsUserChanged(t *testing.T) {
	t.Parallel()
	s := startServer(t, behindProxy...)
	every := withRules(rule("all", `"systems":["Android","iOS"],"devices":["tv"],"browsers":["Opera Mini"],"countries":["CN"],`+
		`"languages":["zh-TW"],"query":{"a b":"&=%+;海"},"from":"2001-01-01T00:00:07Z","until":"2999-01-01T00:00:00Z","percent":0.25`))
	s.createRouted("free", `"editable":true`, every)
	v := s.signIn("admin")
	const page = "link/routing?code=free"
	shown := func() url.Values { return formIn(v.get(page, http.StatusOK).body) }
	stored := func() string { return s.mustCall(http.MethodGet, "/links/free", "").body }

	form := shown()
	form.Set("card.title", "only this")
	v.post(page, form.Encode(), http.StatusSeeOther)
	wantText(t, "the link", stored(), `"systems":["Android","iOS"]`, "only this")

	before, stale := s.mustCall(http.MethodGet, "/links/free", "").body, shown()
	form = shown()
	form.Set("rule.0.name", "renamed")
	v.post(page, form.Encode(), http.StatusSeeOther)
	conditions := regexp.MustCompile(`"devices":.*"percent":0.25`)
	wantText(t, "the link", stored(), `"name":"renamed"`, conditions.FindString(before)+"}")

	stale.Set("rule.0.percent", "1")
	wantText(t, "the page", v.post(page, stale.Encode(), http.StatusConflict).body, "The rules were changed meanwhile")
	wantText(t, "the link", stored(), `"name":"renamed"`)
}

var (
	inputTag  = regexp.MustCompile(`<input [^>]*>`)
	attribute = regexp.MustCompile(`(\w+)(?:="([^"]*)")?`)
)

// formIn returns what a browser would send of a page's inputs.
func formIn(page string) url.Values {
	form := url.Values{}
	for _, tag := range inputTag.FindAllString(page, -1) {
		attributes := url.Values{}
		for _, match := range attribute.FindAllStringSubmatch(tag, -1) {
			attributes.Set(match[1], html.UnescapeString(match[2]))
		}
		if attributes.Get("type") != "checkbox" || attributes.Has("checked") {
			form.Add(attributes.Get("name"), attributes.Get("value"))
		}
	}
	return form
}

func TestTryAndThenSaveKeepsNewerRules(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createRouted("free", `"editable":true`, withRules(rule("old", `"countries":["CN"]`)))
	v := s.signIn("admin")
	const page = "link/routing?code=free"
	form := formIn(v.get(page, http.StatusOK).body)
	s.mustCall(http.MethodPatch, "/links/free", "{"+withRules(rule("newer", `"countries":["DE"]`))+"}")
	form = formIn(v.post(page, form.Encode()+"&form.step=try", http.StatusOK).body)
	form.Set("card.title", "only this")
	v.post(page, form.Encode(), http.StatusSeeOther)
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/free", "").body, `"name":"newer"`, "only this")
}

func TestStepsOfTheEditorSayWhatIsTrue(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("earlier"))
	v := s.signIn("admin")
	wantText(t, "App stores", v.post("", "form.step=stores", http.StatusOK).body, `name="openInBrowser" checked`)
	tried := v.post("?code=earlier", "form.step=try&longURL=ftp://", http.StatusUnprocessableEntity).body
	wantText(t, "a failed trial", tried, `id="tried" role="alert"`)
	wantNoText(t, "a failed trial", tried, "Your short link")
}

func TestAStartWithSecondsCanBeChangedToAWholeMinute(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createRouted("later", `"startsAt":"2999-01-01T00:00:07Z"`)
	b := signedInTab(t, s)
	b.open("/-/link/routing?code=later")
	b.fill("startsAt", "2999-01-01T09:30")
	b.enter(http.StatusOK)
	wantText(t, "the link", s.mustCall(http.MethodGet, "/links/later", "").body, "2999-01-01T09:30:00Z")
}
