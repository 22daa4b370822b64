package sessions

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"

	"duan/internal/service/accounts"
)

// scenario is one sign-on. token and userInfo are JSON members, beside those that every answer has.
type scenario struct {
	name            string
	options         OIDCOptions
	token, userInfo string
	hmac            bool
	// role is what the person gets. Or else the page says refusal, and the log says advice.
	role            accounts.Role
	refusal, advice string
}

// standIn is a provider whose authorization code is the nonce.
func (c scenario) standIn(t *testing.T) http.Handler {
	private := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	key := jose.SigningKey{Algorithm: jose.EdDSA, Key: private}
	if c.hmac {
		key = jose.SigningKey{Algorithm: jose.HS256, Key: make([]byte, 32)}
	}
	signer, err := jose.NewSigner(key, nil)
	if err != nil {
		t.Fatal(err)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch r.URL.Path {
		case "/token":
			signed, _ := signer.Sign(fmt.Appendf(nil, `{"iss":%q,"aud":"duan","sub":"1","exp":9999999999,"nonce":%q,%s}`,
				c.options.Issuer, r.FormValue("code"), c.token))
			token, _ := signed.CompactSerialize()
			fmt.Fprintf(w, `{"access_token":"a","token_type":"Bearer","id_token":%q}`, token)
		case "/keys":
			_ = json.NewEncoder(w).Encode(jose.JSONWebKeySet{Keys: []jose.JSONWebKey{{Key: private.Public()}}})
		case "/userinfo":
			fmt.Fprintf(w, `{"sub":"1",%s}`, cmp.Or(c.userInfo, `"name":"Mei"`))
		default:
			fmt.Fprintf(w, `{"issuer":"%s","authorization_endpoint":"%[1]s/auth","token_endpoint":"%[1]s/token","jwks_uri":"%[1]s/keys",
				"userinfo_endpoint":"%[1]s/userinfo","id_token_signing_alg_values_supported":["EdDSA","HS256"]}`, c.options.Issuer)
		}
	})
}

func (c scenario) signOn(t *testing.T) (_ Identity, log string, _ error) {
	c.options.Issuer = cmp.Or(c.options.Issuer, "https://id.example.com")
	c.options.ClientID = "duan"
	c.options.GroupsClaim = cmp.Or(c.options.GroupsClaim, "groups")
	provider := httptest.NewServer(c.standIn(t))
	defer provider.Close()
	var logged strings.Builder
	s, err := NewOIDC(OIDCConfig{OIDCOptions: c.options, Log: slog.New(slog.NewTextHandler(&logged, nil)), Now: time.Now})
	if err != nil {
		t.Fatal(err)
	}
	// Whatever the issuer is called, only the stand-in is dialled.
	s.client.Transport = &http.Transport{DialTLSContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "tcp", provider.Listener.Addr().String())
	}}
	address, kept, err := s.Start(t.Context(), Purpose{})
	if err != nil {
		t.Fatal(err)
	}
	page, _ := url.Parse(address)
	identity, _, err := s.Finish(t.Context(), kept, url.Values{"state": page.Query()["state"], "code": page.Query()["nonce"]})
	return identity, logged.String(), err
}

func TestEachProviderLetsInItsOwnPeopleAndNoOthers(t *testing.T) {
	const (
		mei      = `"email":"mei@example.com"`
		verified = mei + `,"email_verified":true`
		overage  = verified + `,"_claim_names":{"groups":"src1"},"_claim_sources":{"src1":{"endpoint":"https://graph.example"}}`
		roles    = mei + `,"realm_access":{"roles":["it"]},"resource_access":{"s.example":{"roles":["it"]}}`
	)
	domain := OIDCOptions{Allow: []string{"domain:example.com"}}
	google := OIDCOptions{Allow: domain.Allow, Issuer: googleIssuer}
	admins := OIDCOptions{Allow: domain.Allow, AdminGroup: "it"}
	byClaim := func(claim string) OIDCOptions {
		return OIDCOptions{Allow: []string{"group:it"}, AdminGroup: "it", GroupsClaim: claim}
	}
	for _, c := range []scenario{
		{name: "Okta", options: domain, token: mei, userInfo: verified},
		{name: "Okta, unverified", options: domain, token: mei, userInfo: mei + `,"email_verified":false`, refusal: "has not verified"},
		{
			name: "another address is verified", options: domain, token: mei,
			userInfo: `"email":"mei@example.org","email_verified":true`, refusal: "does not say",
		},
		{name: "Google", options: google, token: verified + `,"hd":"example.com"`},
		{name: "Google, personal", options: google, token: verified, refusal: "does not manage"},
		{name: "Google, another organization", options: google, token: verified + `,"hd":"example.org"`, refusal: "does not manage"},
		{name: "Entra", options: domain, token: mei, userInfo: mei, refusal: "does not say", advice: "xms_edov"},
		{name: "Entra, as advised", options: domain, token: mei + `,"xms_edov":true`},
		{name: "Entra, unverified", options: domain, token: mei + `,"xms_edov":false`, refusal: "does not say"},
		{name: "Entra, guest", options: domain, token: mei + `,"xms_edov":true,"idp":"live.com"`, refusal: "does not say"},
		{name: "Entra, too many groups", options: admins, token: overage, refusal: "did not list", advice: "assigned to the application"},
		{name: "Entra, groups unused", options: domain, token: overage},
		{name: "Entra, no groups", options: admins, token: verified, role: accounts.Member},
		{name: "Authentik", options: domain, token: mei + `,"email_verified":false`, refusal: "an admin", advice: "scope mapping"},
		{name: "Authentik, no signing key", options: domain, token: verified, hmac: true, refusal: "signs with HS256"},
		{name: "Keycloak, realm", options: byClaim("realm_access.roles"), token: roles, role: accounts.Admin},
		{name: "Keycloak, client", options: byClaim("resource_access.s.example.roles"), token: mei, userInfo: roles, role: accounts.Admin},
		{name: "Keycloak, no list", options: byClaim("realm_access"), token: roles, refusal: "did not list", advice: "--oidc-groups-claim"},
		{name: "roles as keys", options: byClaim("roles"), token: `"roles":{"it":{"1":"example.com"}}`, role: accounts.Admin},
		{name: "unused objects", options: domain, token: verified + `,"name":{"given":"Mei"},"groups":[{"id":1}]`},
	} {
		identity, log, err := c.signOn(t)
		if (err != nil) != (c.refusal != "") || !strings.Contains(fmt.Sprint(err), c.refusal) {
			t.Errorf("%s: the error is %v, want %q", c.name, err, c.refusal)
		}
		if identity.Role != c.role || !strings.Contains(log, c.advice) {
			t.Errorf("%s: the role is %q, and the log says %s", c.name, identity.Role, log)
		}
	}
}
