package e2e

import (
	"html"
	"net/http"
	"net/url"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/cluster/clustertest"
	"duan/internal/testlab/launch"
	"duan/internal/testlab/testenv"
)

func (c client) wantUsers(want ...newUser) {
	c.t.Helper()
	want = slices.Insert(want, 0, newUser{"admin", "admin"})
	if got := fetch[struct{ Users []newUser }](c, "/users").Users; !slices.Equal(got, want) {
		c.t.Errorf("the users are %v, want %v", got, want)
	}
}

// wantToBe fails unless the links that a viewer makes are the user's.
func (s *server) wantToBe(v viewer, user string) {
	s.t.Helper()
	made := v.post("", "longURL="+example("who-am-i"), http.StatusSeeOther)
	_, code, _ := strings.Cut(made.header.Get("Location"), "code=")
	if got := s.get(code).Owner; got != user {
		s.t.Errorf("the viewer is %s, want %s", got, user)
	}
}

// startRealProvider runs npm's oidc-provider, whose pages take any name and password.
func startRealProvider(t *testing.T, issuer, callback string) {
	node, packages := testenv.Program(t, "node"), testenv.NodeModules(t, "oidc-provider")
	cmd := exec.Command(node, filepath.Join("testdata", "provider.mjs"), packages, issuer, callback, clientID, clientSecret)
	process, err := launch.StartWithLog("the provider", cmd, filepath.Join(t.TempDir(), "provider.log"))
	must(t, err)
	t.Cleanup(process.Kill)
	front := endpoint{newTransport(t), issuer}
	eventually(t, func() error {
		_, err := front.send(request{method: http.MethodGet, target: "/.well-known/openid-configuration"})
		return err
	})
}

func TestABrowserSignsOnThroughARealProvidersPages(t *testing.T) {
	t.Parallel()
	address, err := clustertest.Lab(t).Address()
	must(t, err)
	issuer := "http://" + address
	s := startServer(t, append(signOnFlags(issuer, "domain:example.com"), "--oidc-admin-group", "staff")...)
	startRealProvider(t, issuer, s.main.address+"/-/oidc/callback")
	signOn := func(name string, status int) *tab {
		b := openTab(t, s)
		b.allow(issuer)
		b.open("/-/links?tag=deal")
		b.follow("#sign-on")
		b.eval(`document.querySelector("[name=login]").value = "` + name + `"`)
		b.eval(`document.querySelector("[name=password]").value = "any"`)
		b.follow("[type=submit]")
		b.press("[type=submit]", status) // gives consent
		return b
	}
	signOn("lin", http.StatusOK).wantValue("location.pathname + location.search", "/-/links?tag=deal")
	wantText(t, "the refusal", signOn("unverified", http.StatusForbidden).text("main"), "has not verified your address")
	s.wantUsers(newUser{"lin", "admin"})
}

func TestAnAnswerThatIsWrongInAnyWaySignsNobodyOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, p.flags("domain:example.com")...)
	const untrusted, lost = "could not be trusted", "was not started in this browser"
	for _, c := range []struct {
		name   string
		token  func(*claims)
		answer func(*viewer, url.Values)
		status int
		says   string
	}{
		{name: "state", answer: func(_ *viewer, q url.Values) { q.Set("state", "another") }, status: 401, says: lost},
		{name: "no state", answer: func(_ *viewer, q url.Values) { q.Del("state") }, status: 401, says: lost},
		{name: "browser", answer: func(v *viewer, _ url.Values) { v.cookie = "" }, status: 401, says: lost},
		{name: "code", answer: func(_ *viewer, q url.Values) { q.Set("code", "another") }, status: 401, says: "invalid_grant"},
		{name: "denial", answer: func(_ *viewer, q url.Values) { q.Set("error", "access_denied") }, status: 401, says: "access_denied"},
		{name: "nonce", token: func(c *claims) { c.Nonce = "another" }, status: 401, says: untrusted},
		{name: "audience", token: func(c *claims) { c.Audience = "another" }, status: 401, says: untrusted},
		{name: "issuer", token: func(c *claims) { c.Issuer = p.URL + "/another" }, status: 401, says: untrusted},
		{name: "expiry", token: func(c *claims) { c.Expires = time.Now().Add(-time.Minute).Unix() }, status: 401, says: untrusted},
		{name: "signature", token: func(c *claims) { c.forged = true }, status: 401, says: untrusted},
		{name: "subject", token: func(c *claims) { c.Subject = "" }, status: 401, says: untrusted},
		{name: "verification", token: func(c *claims) { c.Verified = false }, status: 403, says: "has not verified"},
		{name: "domain", token: func(c *claims) { c.Email = "lin@notexample.com" }, status: 403, says: "not among those"},
		{name: "subdomain", token: func(c *claims) { c.Email = "lin@a.example.com" }, status: 403, says: "not among those"},
	} {
		who := employee("lin")
		if c.token != nil {
			c.token(&who)
		}
		browser, answer := p.visit(viewer{port: s.main}, "oidc/start", who)
		if c.answer != nil {
			c.answer(&browser, answer)
		}
		resp := browser.get("oidc/callback?"+answer.Encode(), c.status)
		wantText(t, "the answer to a wrong "+c.name, resp.body, c.says)
		browser.after(resp).wantSignedOut()
	}
	s.wantUsers()

	browser, answer := p.visit(viewer{port: s.main}, "oidc/start", employee("lin"))
	s.wantToBe(browser.after(browser.get("oidc/callback?"+answer.Encode(), http.StatusSeeOther)), "lin")
	browser.get("oidc/callback?"+answer.Encode(), http.StatusUnauthorized)
}

var connectLink = regexp.MustCompile(`oidc/start\?connect=[^"]+`)

func (p *provider) connect(user viewer, who claims, status int) response {
	p.t.Helper()
	start := html.UnescapeString(connectLink.FindString(user.get("account", http.StatusOK).body))
	browser, answer := p.visit(user, start, who)
	return browser.get("oidc/callback?"+answer.Encode(), status)
}

func TestAFirstSignOnMakesANewUserAndTakesOverNobody(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, p.flags("*")...)
	s.addUser("mei", "member")
	s.wantToBe(p.signOn(s, employee("mei")), "mei-2")
	s.wantToBe(p.signOn(s, employee("admin")), "admin-2")

	// The subject says who it is, and the address does not.
	renamed, namesake := employee("mei"), employee("mei")
	renamed.Email, namesake.Subject = "may@example.com", "someone else"
	s.wantToBe(p.signOn(s, renamed), "mei-2")
	s.wantToBe(p.signOn(s, namesake), "mei-3")

	mei := s.signInByKey("mei")
	mei.get("oidc/start?connect=guessed", http.StatusForbidden)
	wantText(t, "the refusal", p.connect(mei, employee("mei"), http.StatusConflict).body, "mei-2")
	s.mustCall(http.MethodDelete, "/users/mei-2?giveTo=mei", "")
	p.trySignOn(s, employee("mei"), http.StatusForbidden)
	p.connect(mei, employee("mei"), http.StatusSeeOther)
	s.wantToBe(p.signOn(s, employee("mei")), "mei")
	s.wantUsers(newUser{"mei", "member"}, newUser{"admin-2", "member"}, newUser{"mei-3", "member"})
}

func TestAUserWhomSignOnMadeCanConnectAnotherProvider(t *testing.T) {
	t.Parallel()
	first, second := startProvider(t), startProvider(t)
	s := startServer(t, first.flags("*")...)
	first.signOn(s, employee("mei"))
	s.flags = second.flags("*")
	s.restart()
	mei := s.signInByKey("mei")
	start := connectLink.FindString(mei.get("account", http.StatusOK).body)
	wantText(t, "the way on", mei.get(html.UnescapeString(start), http.StatusSeeOther).header.Get("Location"), "prompt=")
	second.connect(mei, employee("mei"), http.StatusSeeOther)
	s.wantToBe(second.signOn(s, employee("mei")), "mei")
}

func TestGroupsLetInAndSetTheRoleAtEachSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, append(p.flags("group:staff"), "--oidc-admin-group", "it")...)
	lin := employee("lin")
	lin.Groups = []string{"staff", "it"}
	first := p.signOn(s, lin)
	first.get("admin/users", http.StatusOK)

	lin.Groups = []string{"staff"}
	p.signOn(s, lin)
	first.get("admin/users", http.StatusForbidden)

	lin.Groups = []string{"it"}
	p.trySignOn(s, lin, http.StatusForbidden)
	s.wantUsers(newUser{"lin", "member"})
}

func TestWithoutTheProviderOnlyNewSignOnsFail(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, append(p.flags("*"), "--oidc-only")...)
	lin := p.signOn(s, employee("lin"))
	p.Close()
	s.restart()

	lin.port = s.main
	s.wantToBe(lin, "lin")
	must(t, s.main.follows(s.create(aliased("plain"))))
	nobody := viewer{port: s.main}
	wantText(t, "the refusal", nobody.get("oidc/start", http.StatusServiceUnavailable).body, "does not answer")

	wantNoText(t, "the page", nobody.get("sign-in", http.StatusOK).body, `type="password"`)
	nobody.post("sign-in", "name=admin&password=a-long-password", http.StatusForbidden)
	admin := s.signIn("admin")
	admin.get("admin/users", http.StatusOK)
	admin.post("account", "password=a-long-password", http.StatusForbidden)
}

func TestSignOnAndHTTPSRefuseSettingsThatCannotWork(t *testing.T) {
	t.Parallel()
	own := startProvider(t).Listener.Addr().String()
	issuer := "--oidc-client-id duan --oidc-issuer http://" + own
	automatic := "--auto-https --http-listen 127.0.0.1:0 --acme-directory https://" + own
	for flags, says := range map[string]string{
		issuer:                                  "needs --oidc-allow",
		issuer + " --oidc-allow example.com":    "is not like domain:",
		"--oidc-only":                           "need --oidc-issuer",
		automatic:                               "needs a --base-url",
		automatic + " --base-url http://s.test": "needs a --base-url",
		automatic + " --base-url https://s.test --acme-email mei": "not a mail address",
		"--http-listen 127.0.0.1:0":                               "needs --auto-https",
	} {
		wantText(t, flags, newServer(t, strings.Fields(flags)...).refusedStart(), says)
	}
}

func TestConnectingAnAccountOutsideTheAdminGroupIsRefusedToAnAdmin(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, append(p.flags("*"), "--oidc-admin-group", "it")...)
	s.addUser("mei", "admin")
	mei, account := s.signInByKey("mei"), employee("mei")
	p.connect(mei, account, http.StatusConflict)
	s.wantUsers(newUser{"mei", "admin"})
	account.Groups = []string{"it"}
	p.connect(mei, account, http.StatusSeeOther)
	p.signOn(s, account).get("admin/users", http.StatusOK)
}

func TestWhatWasTypedOutlastsASingleSignOn(t *testing.T) {
	t.Parallel()
	p := startProvider(t)
	s := startServer(t, p.flags("*")...)
	lin := p.signOn(s, employee("lin"))
	form := lin.token("") + "&longURL=" + example("typed")
	lin.post("sign-out", "", http.StatusSeeOther)
	start := regexp.MustCompile(`oidc/start\?[^"]+`).FindString(lin.post("", form, http.StatusUnauthorized).body)
	browser, answer := p.visit(viewer{port: s.main}, html.UnescapeString(start), employee("lin"))
	signedOn := browser.get("oidc/callback?"+answer.Encode(), http.StatusSeeOther)
	for _, cookie := range signedOn.header.Values("Set-Cookie") {
		pair, _, _ := strings.Cut(cookie, ";")
		browser.cookie = pair + "; " + browser.cookie
	}
	next := strings.TrimPrefix(signedOn.header.Get("Location"), "/-/")
	wantText(t, "the form", browser.get(next, http.StatusOK).body, `value="`+example("typed")+`"`)
	if links := s.list(""); len(links) > 0 {
		t.Errorf("a form that was only shown made %v", codes(links))
	}
}
