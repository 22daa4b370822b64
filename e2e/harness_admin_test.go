package e2e

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"
)

// limitedLink is a new link with the fields that turn visits away.
type limitedLink struct {
	newLink
	Domain    string    `json:"domain,omitempty"`
	ExpiresAt time.Time `json:"expiresAt,omitzero"`
	MaxVisits int       `json:"maxVisits,omitempty"`
	VisitRate string    `json:"visitRate,omitempty"`
	Password  string    `json:"password,omitempty"`
}

// aliased returns a link to example(alias).
func aliased(alias string) newLink { return newLink{LongURL: example(alias), Alias: alias} }

type newUser struct {
	Name string `json:"name"`
	Role string `json:"role,omitempty"`
}

type apiKey struct {
	ID         string    `json:"id,omitempty"`
	User       string    `json:"user,omitempty"`
	Name       string    `json:"name,omitempty"`
	Scope      string    `json:"scope,omitempty"`
	Team       string    `json:"team,omitempty"`
	Key        string    `json:"key,omitempty"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
}

type ban struct {
	ID     string `json:"id,omitempty"`
	Host   string `json:"host,omitempty"`
	URL    string `json:"url,omitempty"`
	Code   string `json:"code,omitempty"`
	Domain string `json:"domain,omitempty"`
	User   string `json:"user,omitempty"`
	Note   string `json:"note,omitempty"`
}

type abuseReport struct {
	ID       string `json:"id"`
	ShortURL string `json:"shortURL"`
	LongURL  string `json:"longURL"`
	Reason   string `json:"reason"`
}

// post fails unless a document is accepted, and returns the answer.
func post[Out, In any](c client, path string, in In) Out {
	c.t.Helper()
	out, _, err := exchange[Out](c, http.MethodPost, path, in)
	must(c.t, err)
	return out
}

func encode[T any](t testing.TB, value T) string {
	t.Helper()
	text, err := json.Marshal(value)
	must(t, err)
	return string(text)
}

// mustCall fails unless a call succeeds.
func (c client) mustCall(method, path, body string) response {
	c.t.Helper()
	resp, err := c.call(method, path, body)
	must(c.t, err)
	return resp
}

func (c client) wantCallRefused(method, path, body string, status int, reason string) {
	c.t.Helper()
	_, err := c.call(method, path, body)
	wantProblem(c.t, err, status, reason)
}

func (c client) createLimited(n limitedLink) link {
	c.t.Helper()
	return post[link](c, "/links", n)
}

func (c client) addKey(user, scope string) apiKey {
	c.t.Helper()
	return post[apiKey](c, "/keys", apiKey{User: user, Scope: scope})
}

// addUser returns a client with a full key of the new user.
func (c client) addUser(name, role string) client {
	c.t.Helper()
	post[newUser](c, "/users", newUser{name, role})
	return c.withKey(c.addKey(name, "full").Key)
}

// addTeam returns the new team's id.
func (c client) addTeam(name string) string {
	c.t.Helper()
	return post[struct{ ID json.Number }](c, "/teams", newUser{Name: name}).ID.String()
}

func (c client) setMember(team, user, role string) {
	c.t.Helper()
	c.mustCall(http.MethodPut, "/teams/"+url.PathEscape(team)+"/members/"+url.PathEscape(user), `{"role":"`+role+`"}`)
}

// addBan returns a function that lifts the ban.
func (c client) addBan(b ban) (lift func()) {
	c.t.Helper()
	id := post[ban](c, "/bans", b).ID
	return func() { c.mustCall(http.MethodDelete, "/bans/"+id, "") }
}

func (c client) reports() []abuseReport {
	c.t.Helper()
	return fetch[struct {
		Reports []abuseReport `json:"reports"`
	}](c, "/reports?limit=1000").Reports
}

func (c client) wantLinkStatus(code, want string) {
	c.t.Helper()
	if got := c.get(code).Status; got != want {
		c.t.Errorf("%s is %s, want %s", code, got, want)
	}
}

// form returns the request that a page's form sends.
func (v visitor) form(path, field, value string) request {
	r := v.request(http.MethodPost, path)
	r.header.Set("Content-Type", "application/x-www-form-urlencoded")
	r.body = url.Values{field: {value}}.Encode()
	return r
}

// want fails unless a request gets the given status.
func (v visitor) want(r request, status int) response {
	v.t.Helper()
	resp := v.do(r)
	if resp.status != status {
		v.t.Fatalf("%s %s%.100s gave %v, want %d", r.method, v.address, r.target, resp, status)
	}
	if wait, _ := strconv.Atoi(resp.header.Get("Retry-After")); status == http.StatusTooManyRequests && wait < 1 {
		v.t.Errorf("%s %s gave 429 without a Retry-After", r.method, r.target)
	}
	return resp
}

// from returns the request as a proxy passes it on. The server must trust 127.0.0.1.
func (r request) from(address string) request {
	r.header = r.header.Clone()
	r.header.Set("X-Forwarded-For", address)
	return r
}

// nthAddress returns a different address for each n.
func nthAddress(n int) string {
	return netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)}).String()
}

// request returns a call, for a test that sets its headers or reads a refusal's.
func (c client) request(method, path, body string) request {
	r := request{method: method, target: c.prefix + path, header: http.Header{}, body: body}
	if c.key != "" {
		r.header.Set("Authorization", "Bearer "+c.key)
	}
	return r
}

func (e endpoint) dial(ctx context.Context) (net.Conn, error) {
	return new(net.Dialer).DialContext(ctx, "tcp", strings.TrimPrefix(e.address, "http://"))
}

// named returns the same port, reached with another Host header.
func (e endpoint) named(host string) endpoint {
	return endpoint{address: "http://" + host, transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return e.dial(ctx) },
	}}
}
