package e2e

import (
	"errors"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"testing"
	"time"
)

func (c client) createJSON(body string) link {
	c.t.Helper()
	return decode[link](c.t, c.mustCall(http.MethodPost, "/links", body).body)
}

func TestCommandsChangeAllLinksThatMatch(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	sms := s.createJSON(`{"longURL":"https://example.com/old/1","campaign":"spring","tags":["sms"]}`)
	mail := s.createJSON(`{"longURL":"https://example.com/old/2","campaign":"spring"}`)
	other := s.create(newLink{LongURL: example("old/3")})
	s.wantRedirect(sms.Code, sms.LongURL)
	run := func(want string, args ...string) {
		t.Helper()
		wantText(t, args[0], s.shell.run(exitDone, args...).stdout, want)
	}

	run("2 would be changed", "disable", "--campaign=spring", "--dry-run")
	s.wantRedirect(sms.Code, sms.LongURL)
	run("2 changed, 0 unchanged", "disable", "--campaign=spring")
	s.wantStatus(sms.Code, http.StatusGone)
	s.wantRedirect(other.Code, other.LongURL)
	run(`{"changed":2,"unchanged":0,"failed":0}`, "enable", "--status=disabled", "--json")
	run("1 changed", "edit", "--tag=sms", "--add-tags=sent", "--replace-prefix="+example("old/"), "--with="+example("new/"))
	s.wantRedirect(sms.Code, example("new/1"))
	s.wantRedirect(mail.Code, mail.LongURL)

	// With a code, the flags that are filters elsewhere are changes.
	run(example("set"), "edit", mail.Code, "--tag=a,b", "--long-url="+example("set"))
	run("1 changed", "edit", mail.ShortURL, "--remove-tags=a")
	if tags := s.get(mail.Code).Tags; !slices.Equal(tags, []string{"b"}) {
		t.Errorf("the tags are %q", tags)
	}

	s.shell.run(exitUsage, "disable")
	s.shell.run(exitUsage, "disable", sms.Code, "--campaign=spring")
	wantText(t, "an empty filter", s.shell.run(exitFailed, "disable", "--campaign=", "--tag=sms").stderr, "empty value")
	for _, where := range []string{`{}`, `{"promotion":"spring"}`, `{"campaign":7}`} {
		body := `{"where":` + where + `,"set":{"disabled":true}}`
		s.wantCallRefused(http.MethodPost, "/links/edit", body, http.StatusUnprocessableEntity, "invalid-field")
	}
}

func TestTheDashboardChangesAllThatMatchWithoutScripts(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	mei := s.addUser("mei", "member")
	own := s.createJSON(`{"longURL":"https://example.com/own","campaign":"spring"}`)
	first := mei.createJSON(`{"longURL":"https://example.com/old/1","campaign":"spring"}`)
	second := mei.createJSON(`{"longURL":"https://example.com/old/2","campaign":"spring"}`)
	admin := s.signIn("admin")
	const start = "links/edit?campaign=spring&owner=mei"
	wantText(t, "the list", admin.get("links?q=&campaign=spring", 200).body, `href="/-/links/edit?campaign=spring&amp;owner=%2A"`)
	wantText(t, "the admin's own", admin.get("links/edit?campaign=spring", 200).body, "All 1 that", "only your own")
	wantText(t, "the first step", admin.get(start, 200).body, "All 2 that match")
	wantText(t, "no change", admin.get(start+"&do=edit", 422).body, "All 2 that match", "what is to change")
	admin.get("links/edit?campaign=&owner=mei", 422)

	mei.edit(second.Code, change{Disabled: new(true)})
	confirm := func(query string, want ...string) {
		t.Helper()
		page := admin.get(start+query, 200)
		wantText(t, "the confirmation", page.body, want...)
		admin.post(start+query, tokenIn(page)+"&form.sure=on", http.StatusSeeOther)
	}
	confirm("&do=disable", "Links to disable: 1", "leaves as they are: 1")
	mei.wantLinkStatus(first.Code, "disabled")
	confirm("&do=enable", "Links to enable: 2")
	edit := url.Values{"do": {"edit"}, "addTags": {"sent"}, "from": {example("old/")}, "to": {example("new/")}}
	confirm("&expiresAt=2999-01-01T10:00&"+edit.Encode(), "Links to change: 2", "2999-01-01 10:00")
	s.wantRedirect(second.Code, example("new/2"))

	s.signIn("mei").post(start+"&do=erase", "", http.StatusForbidden)
	confirm("&do=erase", "Links to erase: 2")
	s.wantStatus(first.Code, http.StatusGone)
	s.wantRedirect(own.Code, own.LongURL)
}

func TestAnErasedLinkIsInNoAnswerAndNoBackup(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links", "--allow-anonymous", "--erase-expired-after", "1s")
	gone := s.createJSON(`{"longURL":"https://example.com/secret-first","campaign":"spring","channel":"sms",
		"title":"secret title","tags":["secret-tag","shared"],"externalID":"secret-id",
		"metadata":{"secret-name":"secret text"},"idempotencyKey":"secret-key"}`)
	kept := s.createJSON(`{"longURL":"https://example.com/kept","tags":["shared"]}`)
	s.wantRedirect(gone.Code, gone.LongURL)
	s.awaitTotal(gone.Code, total{Clicks: 2}) // one on each port
	s.edit(gone.Code, change{LongURL: new(example("secret-second")), Tags: &[]string{"secret-later"}})
	s.shell.run(exitDone, "edit", "--external-id=secret-id", "--set-long-url", example("secret-third"), "--title=secret")
	s.addBan(ban{URL: example("secret-third")})()
	for range 2 {
		s.main.want(s.main.form(gone.Code+"+", "reason", "secret reason"), http.StatusOK)
	}
	s.mustCall(http.MethodDelete, "/reports/"+s.reports()[0].ID, "")

	// The answer to this form is kept for its repeats.
	form := s.main.form("", "longURL", example("secret-form"))
	form.body += "&" + tokenIn(s.main.get("", http.StatusOK))
	s.main.want(form, http.StatusOK)
	s.createJSON(`{"longURL":"https://example.com/secret-expired","expiresAt":"` +
		time.Now().Add(time.Second).Format(time.RFC3339Nano) + `"}`)
	wantText(t, "the backup before", s.mustCall(http.MethodGet, "/backup", "").body, "secret-first", "secret-tag", "secret reason")

	wantText(t, "duan erase", s.shell.run(exitDone, "erase", "--external-id=secret-id").stdout, "1 erased")
	fromForm := s.list("q=secret-form")[0]
	s.mustCall(http.MethodDelete, linkPath(fromForm.Code), "")
	wantText(t, "duan erase", s.shell.run(exitDone, "erase", fromForm.Code).stdout, "1 erased")
	eventually(t, func() error {
		if len(s.list("q=secret-expired")) > 0 {
			return errors.New("the expired link is still there")
		}
		return nil
	})

	secrets := []string{"secret-", "secret title", "secret text", "secret reason"}
	for _, path := range []string{
		"/backup", "/links", "/links?status=deleted", linkPath(gone.Code), linkPath(gone.Code) + "/stats",
		"/stats/top", "/export", "/export?format=csv", "/tags", "/audit", "/reports", "/bans",
	} {
		wantNoText(t, path, s.mustCall(http.MethodGet, path, "").body, secrets...)
	}
	wantText(t, "the form's repeat", s.main.want(form, http.StatusConflict).body, "has been erased")
	s.wantStatus(gone.Code, http.StatusGone)
	s.wantRedirect(kept.Code, kept.LongURL)
	s.wantTotal(gone.Code, total{Clicks: 2})
	s.wantLabels("/tags", "", "shared")
	if left := s.list("status=deleted&campaign=spring&channel=sms"); len(left) != 1 {
		t.Errorf("the campaign has %d deleted links", len(left))
	}
}

func TestChangingAllThatMatchRefusesAPastExpiryAndShowsSamples(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	made := s.create(newLink{LongURL: example("old/1"), Tags: []string{"sale"}})
	admin := s.signIn("admin")
	const edit = "links/edit?tag=sale&do=edit"
	const past = edit + "&expiresAt=2001-01-01T00:00"
	wantText(t, "the review", admin.get(past, http.StatusUnprocessableEntity).body, `id="about-expiresAt" role="alert"`)
	admin.post(past, admin.token(""), http.StatusUnprocessableEntity)
	s.wantLinkStatus(made.Code, "active")

	review := admin.get(edit+"&from="+example("old/")+"&to="+example("new/"), http.StatusOK).body
	wantText(t, "the review", review, "<del>"+example("old/1"), "<ins>"+example("new/1"))
	cancel := regexp.MustCompile(`href="/-/([^"]+)">Cancel`).FindStringSubmatch(review)[1]
	wantText(t, "the form after Cancel", admin.get(html.UnescapeString(cancel), http.StatusOK).body, `value="`+example("new/")+`"`)
}

func TestAMistypedOwnerIsRefusedBesideItsField(t *testing.T) {
	t.Parallel()
	admin := startServer(t).signIn("admin")
	for _, page := range []string{"links?", "overview?", "links/edit?tag=sale&do=disable&"} {
		wantText(t, page, admin.get(page+"owner=nobody", http.StatusNotFound).body, `value="nobody"`, `id="about-owner" role="alert"`)
	}
}
