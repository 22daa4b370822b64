package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestASignInLinkWorksOnceAndNotByBeingOpened(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	nobody, replaced, token := viewer{port: s.main}, "token="+s.loginToken("admin"), "token="+s.loginToken("admin")
	nobody.post("welcome", replaced, http.StatusUnauthorized)
	for range 2 {
		nobody.after(nobody.get("welcome?"+token, http.StatusOK)).wantSignedOut()
	}
	nobody.after(nobody.post("welcome", token, http.StatusSeeOther)).get("links", http.StatusOK)
	nobody.get("welcome?"+token, http.StatusUnauthorized)
	nobody.after(nobody.post("welcome", token, http.StatusUnauthorized)).wantSignedOut()
	s.restart()
	wantNoText(t, "the second greeting", s.stdout.String(), "token=")
}

func TestSigningOutEndsOneSessionAndANewPasswordAllOthers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	nobody, first, second, third := viewer{port: s.main}, s.signIn("admin"), s.signIn("admin"), s.signIn("admin")
	third.post("sign-out", "", http.StatusSeeOther)
	third.wantSignedOut()
	second.get("links", http.StatusOK)

	first.post("account", "password=short", http.StatusUnprocessableEntity)
	renewed := first.after(first.post("account", "password=the-first-password", http.StatusSeeOther))
	first.wantSignedOut()
	second.wantSignedOut()
	renewed.post("account", "current=wrong&password=the-second-password", http.StatusUnauthorized)
	renewed.post("account", "current=the-first-password&password=the-second-password", http.StatusSeeOther)
	renewed.wantSignedOut()
	nobody.post("sign-in", "name=admin&password=the-first-password", http.StatusUnauthorized)
	nobody.after(nobody.post("sign-in", "name=admin&password=the-second-password", http.StatusSeeOther)).get("links", http.StatusOK)
}

func TestTheSessionCookieIsKeptFromScriptsOtherSitesAndPlainHTTP(t *testing.T) {
	t.Parallel()
	for _, scheme := range []string{"http", "https"} {
		s := startServer(t, "--base-url", scheme+"://s.example")
		nobody := viewer{port: s.main}
		nobody.port.endpoint = s.main.named("s.example")
		c, err := http.ParseSetCookie(nobody.post("welcome", "token="+s.loginToken("admin"), http.StatusSeeOther).header.Get("Set-Cookie"))
		must(t, err)
		if !c.HttpOnly || c.SameSite != http.SameSiteLaxMode || c.Path != "/-/" || c.Secure != (scheme == "https") {
			t.Errorf("over %s the cookie is %s", scheme, c.Raw)
		}
	}
}

func TestPagesHaveAStrictPolicyAndFormsRefuseOtherOrigins(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--allow-anonymous")
	admin := s.signIn("admin")
	for _, resp := range []response{admin.get("", http.StatusOK), admin.get("nothing", http.StatusNotFound), s.main.get("", http.StatusOK)} {
		policy := resp.header.Get("Content-Security-Policy")
		wantText(t, "the policy", policy, "default-src 'none'", "script-src 'self';", "form-action 'self'", "frame-ancestors 'none'", "base-uri 'none'")
		wantNoText(t, "the policy", policy, "unsafe", "*", "http")
	}
	form := "longURL=" + example(1) + "&token=" + s.loginToken("admin")
	for _, target := range []string{"/", "/-/", "/-/links", "/-/files", "/-/account", "/-/admin/users", "/-/welcome", "/-/sign-in", "/-/sign-out"} {
		for _, from := range [][2]string{{"Origin", "https://other.example"}, {"Sec-Fetch-Site", "cross-site"}, {"Sec-Fetch-Site", "same-site"}} {
			r := admin.request(http.MethodPost, "", form)
			r.target = target
			r.header.Set(from[0], from[1])
			s.main.want(r, http.StatusForbidden)
		}
	}
	if links := s.list(""); len(links) > 0 {
		t.Errorf("another site made %v", codes(links))
	}
	for _, next := range []string{"https://other.example/", "//other.example/-/", `/-/../\other.example`} {
		if to := admin.post("preferences", "next="+url.QueryEscape(next), http.StatusSeeOther).header.Get("Location"); to != "/" && to != "/-/" {
			t.Errorf("next=%s leads to %s", next, to)
		}
	}
}

func TestAnInvitedMemberReachesNothingOfAnothers(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	admin, nobody := s.signIn("admin"), viewer{port: s.main}
	invitation := regexp.MustCompile(`token=[\w.]+`).FindString(admin.post("admin/users", "do=add&name=mei&role=member", http.StatusOK).body)
	mei := nobody.after(nobody.post("welcome", invitation, http.StatusSeeOther))
	s.create(newLink{LongURL: example("merger"), Alias: "plan"})
	s.wantRedirect("plan", example("merger"))
	s.awaitTotal("plan", total{Clicks: 2})
	job := strings.TrimPrefix(admin.upload("bulk", "url\n"+example(1), http.StatusSeeOther).header.Get("Location"), "/-/")

	for _, path := range []string{"", "links", "links?q=plan", "overview", "export?format=csv"} {
		wantText(t, "the admin's "+path, admin.get(path, http.StatusOK).body, "merger")
		wantNoText(t, "the member's "+path, mei.get(path, http.StatusOK).body, "merger")
	}
	wantNoText(t, "the member's files", mei.get("files", http.StatusOK).body, "private.csv")
	for _, path := range []string{"?code=plan", "link?code=plan", "link?code=plan&format=csv", "qr?code=plan&format=png", job, job + "/result"} {
		mei.get(path, http.StatusNotFound)
	}
	for _, form := range []string{"do=disable", "do=delete", "title=mine"} {
		mei.post("link?code=plan", form, http.StatusNotFound)
	}
	mei.post("links", "do=disable&link=/plan", http.StatusNotFound)
	s.wantLinkStatus("plan", "active")
	mei.post(job, "do=run", http.StatusNotFound)
	mei.post(job, "do=remove", http.StatusSeeOther)
	admin.get(job, http.StatusOK)
	mei.upload("import", "code,url\nmine,"+example(2), http.StatusForbidden)
	for _, path := range adminPages {
		mei.get(path, http.StatusForbidden)
		mei.post(path, "do=add&name=mine&role=admin", http.StatusForbidden)
	}

	s.mustCall(http.MethodDelete, "/users/mei", "")
	mei.wantSignedOut()
}

func aSignInStartsAndEndsOnBothNodes(t *testing.T, p nodePair) {
	address, err := url.Parse(decode[struct {
		URL string `json:"url"`
	}](t, p[0].api.mustCall(http.MethodPost, "/login-links", "{}").body).URL)
	must(t, err)
	first, second := viewer{port: p[0].visits}, viewer{port: p[1].visits}
	signedIn := second.post("welcome", address.RawQuery, http.StatusSeeOther)
	first.post("welcome", address.RawQuery, http.StatusUnauthorized)
	first, second = first.after(signedIn), second.after(signedIn)
	second.get("links", http.StatusOK)
	first.get("links", http.StatusOK)
	first.post("sign-out", "", http.StatusSeeOther)
	second.wantSignedOut()
}

func TestSigningOutWorksFromAnOldPageOfATeamThatWasLeft(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member")
	team := s.addTeam("sales")
	mei := s.signIn("mei").in(team)
	old := fmt.Sprintf("form.token=%d.OLD&form.team=%s", time.Now().Add(-25*time.Hour).Unix(), team)
	mei.post("sign-out", old, http.StatusSeeOther)
	mei.wantSignedOut()
}

func TestTooManyWrongPasswordsLeaveTheFormAndSayHowLongToWait(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.createJSON(`{"longURL":"https://example.com/","alias":"locked","password":"sesame"}`)
	nobody := viewer{port: s.main}
	for path, guess := range map[string]func() request{
		"sign-in": func() request {
			return nobody.request(http.MethodPost, "sign-in", "name=admin&password=a-wrong-password")
		},
		"locked": func() request { return s.main.form("locked", "password", "wrong") },
	} {
		var refusal response
		for tries := 0; refusal.status != http.StatusTooManyRequests && tries < 30; tries++ {
			refusal = s.main.do(guess())
		}
		wantText(t, path, refusal.body, `type="password"`)
		if !regexp.MustCompile(`try again in (\d+ seconds|a second)`).MatchString(refusal.body) {
			t.Errorf("%s names no waiting time: %s", path, refusal.body)
		}
	}
}

func TestSigningInLeadsBackToACampaignWithADot(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.signIn("admin").post("account", "password=a-long-password", http.StatusSeeOther)
	nobody := viewer{port: s.main}
	_, next, _ := strings.Cut(nobody.get("campaigns/v1.2", http.StatusSeeOther).header.Get("Location"), "?")
	signedIn := nobody.post("sign-in", "name=admin&password=a-long-password&"+next, http.StatusSeeOther)
	wantText(t, "the way on", signedIn.header.Get("Location"), "/-/campaigns/v1.2")
}
