package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestOnlyAnEditableLinkCanBeRepointed(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--redirect", "301")
	routes := withRules(rule("old", `"systems":["iOS"]`)) + `,"fallbackURL":"` + example("old") + `"`
	s.createRouted("fixed", routes, `"tags":["print"]`)
	s.createRouted("free", `"editable":true`, `"tags":["print"]`)
	s.patch("fixed", routes, `"card":{"title":"the same routes are no change"}`)
	for _, change := range []string{
		`"longURL":"` + example("new") + `"`, `"fallbackURL":"` + example("new") + `"`,
		withRules(rule("old", `"systems":["Android"]`)), `"rules":null`, `"fallbackURL":""`,
	} {
		s.wantCallRefused(http.MethodPatch, "/links/fixed", "{"+change+"}", http.StatusForbidden, "immutable")
		s.wantCallRefused(http.MethodPost, "/links/edit", `{"code":"fixed","set":{`+change+"}}", http.StatusForbidden, "immutable")
		s.patch("free", change)
	}
	s.wantDetail(http.MethodPatch, "/links/fixed", `{"editable":true}`, http.StatusUnprocessableEntity, "editable")
	s.wantCallRefused(http.MethodDelete, "/links/free", "", http.StatusForbidden, "immutable")
	s.wantRedirect("free", example("new"))
	wantText(t, "the preview", s.main.get("free+", http.StatusOK).body, "This link is editable")
	wantNoText(t, "the preview", s.main.get("fixed+", http.StatusOK).body, "This link is editable")
	wantText(t, "the audit log", s.mustCall(http.MethodGet, "/audit", "").body, "rules or fallback changed; added "+example("old"))

	s.patch("free", routes)
	replace := fmt.Sprintf(`{"where":{"tag":"print"},"set":{"replacePrefix":{"from":%q,"to":%q}}}`, example("ol"), example("mol"))
	wantText(t, "the run", s.mustCall(http.MethodPost, "/links/edit", replace).body, `"changed":1`, `"failed":1`)
	s.main.as(iPhone).wantSent(http.MethodGet, "free", "mold")
	s.main.as(iPhone).wantSent(http.MethodGet, "fixed", "old")
	wantText(t, "duan expand", s.shell.run(exitDone, "expand", "free").stderr, "The fallback is "+example("mold"))

	shorten := func() string { return s.shell.run(exitDone, "shorten", "--editable", example("twice")).stdout }
	if first := shorten(); first == shorten() {
		t.Errorf("the editable link %s was reused", first)
	}
}

func TestEveryDestinationIsCheckedAsALongURLIs(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	own := s.create(aliased("own")).ShortURL
	s.createRouted("free", `"editable":true`)
	s.addBan(ban{Host: "bad.example"})
	refused := func(members string, status int, detail string) {
		t.Helper()
		s.wantDetail(http.MethodPost, "/links", routed("new", members), status, detail)
		s.wantDetail(http.MethodPatch, "/links/free", "{"+members+"}", status, detail)
	}
	const invalid = http.StatusUnprocessableEntity
	for _, c := range []struct {
		url    string
		status int
		detail string
	}{
		{"javascript:alert(1)", invalid, `the scheme "javascript" is not allowed`},
		{"https://user@example.com/", invalid, "the URL has user information"},
		{own, invalid, "this is already one of this service's own"},
		{"https://www.bad.example/", http.StatusForbidden, "this destination is banned"},
	} {
		refused(fmt.Sprintf(`"rules":[{"name":"a","percent":1,"longURL":%q}]`, c.url), c.status, "rule 1: "+c.detail)
		refused(fmt.Sprintf(`"fallbackURL":%q`, c.url), c.status, "fallbackURL: "+c.detail)
	}
	refused(withRules(rule("a", `"percent":5,"system":["iOS"]`)), invalid, `unknown field "system"`)
	refused(withRules(rule("a", `"percent":5,"systems":[]`)), invalid, "one of its lists is empty")
	refused(withRules(rule("a", `"until":"tomorrow"`)), invalid, "until must be a time")
	refused(`"card":{"image":"javascript:alert(1)"}`, invalid, "card.image")
	refused(`"card":{"title":"a"},"redirect":308`, invalid, "browsers remember a 308")
	refused(`"startsAt":"2999-01-02T00:00:00Z","expiresAt":"2999-01-01T00:00:00Z"`, invalid, "earlier than expiresAt")
}

func TestRulesMayReachTheirLimitsButNotPassThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	rules := func(count, length int) string {
		var all []string
		for i := range count {
			all = append(all, fmt.Sprintf(`{"name":"%d","longURL":%q,"query":{"n":"%[1]d"}}`, i, example(strings.Repeat("a", length))))
		}
		return withRules(all...)
	}
	s.wantDetail(http.MethodPost, "/links", routed("many", rules(51, 1)), http.StatusUnprocessableEntity, "at most 50 rules")
	s.wantDetail(http.MethodPost, "/links", routed("long", rules(50, 1200)), http.StatusUnprocessableEntity, "60 KiB")
	s.createRouted("full", rules(50, 1140))
	s.patch("full", `"disabled":false`, `"title":"read back from the store"`)
	s.main.wantSent(http.MethodGet, "full?n=49", strings.Repeat("a", 1140))
}

func TestThePreviewAndReportsListEveryDestinationAndABanOnAnyStopsTheLink(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createRouted("mixed", `"forwardQuery":true`, `"fallbackURL":"https://late.example/x"`,
		`"rules":[{"name":"a","longURL":"https://odd.example/x","systems":["iOS"]}]`)
	wantText(t, "the preview", s.main.get("mixed+", http.StatusOK).body, example("mixed"), "https://odd.example/x", "https://late.example/x")
	s.main.want(s.main.form("mixed+", "reason", "phishing"), http.StatusOK)
	wantText(t, "the reports", s.shell.run(exitDone, "report", "list").stdout, "https://odd.example/x")
	for _, host := range []string{"odd.example", "late.example"} {
		lift := s.addBan(ban{Host: host})
		s.wantStatus("mixed", http.StatusGone)
		s.wantStatus("mixed+", http.StatusGone)
		s.wantLinkStatus("mixed", "banned")
		if left := s.reports(); len(left) != 0 {
			t.Errorf("a ban of %s leaves the reports %v", host, left)
		}
		lift()
	}
	s.addBan(ban{URL: "https://odd.example/x?to=bad"})
	s.main.as(iPhone).get("mixed?to=good", http.StatusFound)
	s.main.as(iPhone).get("mixed?to=bad", http.StatusGone)

	s.mustCall(http.MethodPost, "/links/erase", `{"code":"mixed"}`)
	wantNoText(t, "what is kept", s.exported()+s.mustCall(http.MethodGet, "/reports", "").body, "odd.example", "late.example")
}

func TestABanFromAReportHitsTheChosenDestinationAndNotTheDecoy(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("innocent"))
	s.createRouted("cloaked", `"rules":[{"name":"a","longURL":"https://odd.example/x","systems":["iOS"]}]`)
	s.main.want(s.main.form("cloaked+", "reason", "phishing"), http.StatusOK)
	path := "/reports/" + s.reports()[0].ID + "/ban"
	for body, detail := range map[string]string{
		`{"by":"host"}`:                          "several destinations",
		`{"by":"url"}`:                           "several destinations",
		`{"by":"host","target":"other.example"}`: "not one of this report's",
		`{"by":"code","target":"odd.example"}`:   "only a ban by url, host or user",
	} {
		s.wantDetail(http.MethodPost, path, body, http.StatusUnprocessableEntity, detail)
	}
	s.shell.run(exitDone, "report", "ban", s.reports()[0].ID, "--by", "host", "--target", "https://odd.example/x")
	s.wantStatus("cloaked", http.StatusGone)
	s.wantStatus("innocent", http.StatusFound)
}

func TestAProtectedLinkRevealsOnlyItsFallbackAndOnlyOnceThatApplies(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for alias, protection := range map[string]string{"locked": `"password":"sesame"`, "limited": `"maxVisits":5`} {
		s.createRouted(alias, protection, `"card":{"title":"Invitation"}`, `"openInBrowser":true`,
			`"fallbackURL":"`+example("over")+`"`, withRules(rule("ios", `"systems":["iOS"]`)))
		card := s.main.as(crawler).get(alias, http.StatusOK)
		wantText(t, "the card", card.body, `content="Invitation"`)
		for _, resp := range []response{card, s.main.get(alias+"+", http.StatusOK), s.main.as(inWeChat).get(alias, http.StatusOK)} {
			wantNoText(t, "a page of "+alias, fmt.Sprint(resp.header)+resp.body, example(""))
		}
		phone := s.main.as(iPhone)
		passed := phone.want(phone.form(alias, "password", "sesame"), http.StatusSeeOther)
		wantText(t, "the location", passed.header.Get("Location"), example("ios"))

		s.patch(alias, `"expiresAt":"2001-01-01T00:00:00Z"`)
		s.wantRedirect(alias, example("over"))
		preview := s.main.get(alias+"+", http.StatusOK).body
		wantText(t, "the preview", preview, example("over"))
		wantNoText(t, "the preview", preview, example(alias), example("ios"))
	}
}

func TestRulesAreReadFromAFileAsWindowsSavesIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	text := "[\r\n" + rule("ios", `"systems":["iOS"]`) + "\r\n]\r\n"
	utf16 := "\xff\xfe" + strings.Join(strings.Split(text, ""), "\x00") + "\x00"
	want := s.shell.run(exitDone, "shorten", "--rules", text, example("app")).stdout
	for _, content := range []string{text, "\ufeff" + text, utf16} {
		got := s.shell.run(exitDone, "shorten", "--rules", s.shell.file("rules.json", content), example("app")).stdout
		wantText(t, "the short URL", got, want)
	}
	for content, cause := range map[string]string{
		"[\n{,}]":                 "line 2",
		`[{"system":[]}]`:         `"system"`,
		"{}":                      "cannot be a JSON object",
		`[{"from":"2030-01-01"}]`: "is not a time such as",
		`[{"name":"a","percent":5,"countries":[]}]`: "one of its lists is empty",
	} {
		wantText(t, "the error", s.shell.run(exitUsage, "shorten", "--rules", s.shell.file("bad.json", content), example("app")).stderr, cause)
	}
}

func TestAnImportKeepsEditableAndRules(t *testing.T) {
	t.Parallel()
	s := startServer(t, behindProxy...)
	s.createRouted("free", `"editable":true`)
	s.createRouted("local", withRules(rule("de", `"countries":["DE"]`)))
	// So many values must go in several batches.
	countries := `"countries":["` + strings.Join(strings.Fields("AT BE CH CN DE DK ES FI FR GB IE IT JP NL NO PL PT SE US"), `","`) + `"]`
	rules := "[" + rule("a", countries) + "," + rule("b", countries) + "," + rule("c", countries) + "]"
	var urls strings.Builder
	for i := range 1000 {
		fmt.Fprintln(&urls, example(i))
	}
	s.shell.piping(urls.String()).run(exitDone, "shorten", "--rules", rules, "--tags", "many")
	startServer(t, behindProxy...).shell.run(exitDone, "import", s.shell.file("many.jsonl", s.exported("--tag", "many")))

	other := startServer(t)
	other.shell.run(exitDone, "import", s.shell.file("links.csv", s.exported("--format", "csv")))
	other.wantStatus("local", http.StatusFound)
	other.patch("free", `"longURL":"`+example("new")+`"`)
}
