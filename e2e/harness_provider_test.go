package e2e

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"
	"golang.org/x/oauth2"
)

const (
	clientID     = "duan"
	clientSecret = "the-secret-of-the-client"
)

// claims are an ID token's. The provider fills in the first four if they are empty.
type claims struct {
	Issuer   string   `json:"iss"`
	Audience string   `json:"aud"`
	Nonce    string   `json:"nonce"`
	Expires  int64    `json:"exp"`
	Subject  string   `json:"sub"`
	Email    string   `json:"email"`
	Verified bool     `json:"email_verified"`
	Groups   []string `json:"groups,omitempty"`
	// forged has the token signed with a key that the provider has not published.
	forged bool
}

func employee(name string) claims {
	return claims{Subject: "id-of-" + name, Email: name + "@example.com", Verified: true}
}

// provider is an OpenID Connect provider that says whatever a test tells it to, and has no pages.
type provider struct {
	*httptest.Server
	t             testing.TB
	key, otherKey *ecdsa.PrivateKey

	mu     sync.Mutex
	grants map[string]grant
}

// grant is what a code is good for.
type grant struct {
	challenge, idToken string
}

func startProvider(t testing.TB) *provider {
	p := &provider{t: t, key: newSigningKey(t), otherKey: newSigningKey(t), grants: make(map[string]grant)}
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: p.key.Public(), KeyID: "one", Algorithm: oidc.ES256}},
		Algorithms: []string{oidc.ES256},
	}
	routes := http.NewServeMux()
	routes.Handle("/", discovery)
	routes.HandleFunc("POST /token", p.redeem)
	p.Server = httptest.NewServer(routes)
	t.Cleanup(p.Close)
	discovery.SetIssuer(p.URL)
	return p
}

func newSigningKey(t testing.TB) *ecdsa.PrivateKey {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	return key
}

func signOnFlags(issuer, allow string) []string {
	return []string{"--oidc-issuer", issuer, "--oidc-client-id", clientID, "--oidc-client-secret", clientSecret, "--oidc-allow", allow}
}

func (p *provider) flags(allow string) []string { return signOnFlags(p.URL, allow) }

// redeem takes a code once, from the client that has the secret and the verifier of PKCE.
func (p *provider) redeem(w http.ResponseWriter, r *http.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	_, secret, _ := r.BasicAuth()
	g, known := p.grants[r.FormValue("code")]
	if !known || secret != clientSecret || oauth2.S256ChallengeFromVerifier(r.FormValue("code_verifier")) != g.challenge {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprint(w, `{"error":"invalid_grant"}`)
		return
	}
	delete(p.grants, r.FormValue("code"))
	fmt.Fprintf(w, `{"access_token":"unused","token_type":"Bearer","id_token":%q}`, g.idToken)
}

// visit starts a sign-on at a path, and has the provider vouch for someone. It returns the
// browser with its cookies, and the query that it is sent back with.
func (p *provider) visit(browser viewer, start string, who claims) (viewer, url.Values) {
	p.t.Helper()
	started := browser.get(start, http.StatusSeeOther)
	address, err := url.Parse(started.header.Get("Location"))
	must(p.t, err)
	asked := address.Query()
	who.Issuer = cmp.Or(who.Issuer, p.URL)
	who.Audience = cmp.Or(who.Audience, asked.Get("client_id"))
	who.Nonce = cmp.Or(who.Nonce, asked.Get("nonce"))
	who.Expires = cmp.Or(who.Expires, time.Now().Add(time.Hour).Unix())
	key := p.key
	if who.forged {
		key = p.otherKey
	}
	code := rand.Text()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.grants[code] = grant{asked.Get("code_challenge"), oidctest.SignIDToken(key, "one", oidc.ES256, encode(p.t, who))}
	browser.cookie = strings.TrimPrefix(browser.cookie+"; "+browser.after(started).cookie, "; ")
	return browser, url.Values{"code": {code}, "state": {asked.Get("state")}}
}

func (p *provider) trySignOn(s *server, who claims, status int) response {
	p.t.Helper()
	browser, answer := p.visit(viewer{port: s.main}, "oidc/start", who)
	return browser.get("oidc/callback?"+answer.Encode(), status)
}

// signOn returns a viewer who has signed on.
func (p *provider) signOn(s *server, who claims) viewer {
	p.t.Helper()
	return viewer{port: s.main}.after(p.trySignOn(s, who, http.StatusSeeOther))
}
