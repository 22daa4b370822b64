package e2e

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"testing"
	"time"
)

// The API's documents are written out here, and not imported, so that renaming
// a field breaks a test.

type newLink struct {
	LongURL        string   `json:"longURL"`
	Alias          string   `json:"alias,omitempty"`
	Channel        string   `json:"channel,omitempty"`
	Campaign       string   `json:"campaign,omitempty"`
	Team           string   `json:"team,omitempty"`
	ExternalID     string   `json:"externalID,omitempty"`
	Title          string   `json:"title,omitempty"`
	Tags           []string `json:"tags,omitempty"`
	Redirect       int      `json:"redirect,omitempty"`
	ForwardQuery   bool     `json:"forwardQuery,omitempty"`
	Reuse          *bool    `json:"reuse,omitempty"`
	IdempotencyKey string   `json:"idempotencyKey,omitempty"`
}

type link struct {
	Code         string    `json:"code"`
	ShortURL     string    `json:"shortURL"`
	LongURL      string    `json:"longURL"`
	Owner        string    `json:"owner"`
	Team         string    `json:"team"`
	Maker        string    `json:"maker"`
	Channel      string    `json:"channel"`
	Campaign     string    `json:"campaign"`
	Title        string    `json:"title"`
	Tags         []string  `json:"tags"`
	Redirect     int       `json:"redirect"`
	ForwardQuery bool      `json:"forwardQuery"`
	CreatedAt    time.Time `json:"createdAt"`
	Status       string    `json:"status"`
	total
}

type total struct {
	Clicks int64 `json:"clicks"`
	Bots   int64 `json:"bots"`
}

type change struct {
	LongURL  *string   `json:"longURL,omitempty"`
	Title    *string   `json:"title,omitempty"`
	Tags     *[]string `json:"tags,omitempty"`
	Disabled *bool     `json:"disabled,omitempty"`
}

type batch struct {
	Links []newLink `json:"links"`
}

type result struct {
	Link  *link    `json:"link"`
	Error *problem `json:"error"`
}

type page struct {
	Links []link `json:"links"`
	Next  string `json:"next"`
}

// problem is a refusal, as an error.
type problem struct {
	Status int    `json:"status"`
	Reason string `json:"reason"`
	Detail string `json:"detail"`
}

func (p *problem) Error() string { return fmt.Sprintf("%d %s: %s", p.Status, p.Reason, p.Detail) }

func isProblem(err error, status int, reason string) bool {
	p, ok := errors.AsType[*problem](err)
	return ok && p.Status == status && p.Reason == reason && p.Detail != ""
}

func wantProblem(t testing.TB, err error, status int, reason string) {
	t.Helper()
	if !isProblem(err, status, reason) {
		t.Errorf("got the error %v, want %d %s with a detail", err, status, reason)
	}
}

// client calls the API with one key. The methods that return an error are safe
// in any goroutine; the others end the test on one.
type client struct {
	endpoint
	t      testing.TB
	prefix string
	key    string
}

func (c client) withKey(key string) client {
	c.key = key
	return c
}

// callAs sends a body as it is. A refusal comes back as a *problem.
func (c client) callAs(method, path, contentType, body string) (response, error) {
	r := request{method: method, target: c.prefix + path, header: http.Header{}, body: body}
	if body != "" {
		r.header.Set("Content-Type", contentType)
	}
	if c.key != "" {
		r.header.Set("Authorization", "Bearer "+c.key)
	}
	resp, err := c.send(r)
	if err != nil || resp.status < 300 {
		return resp, err
	}
	var p problem
	if resp.header.Get("Content-Type") != "application/problem+json" || json.Unmarshal([]byte(resp.body), &p) != nil || p.Status != resp.status {
		return resp, fmt.Errorf("%s %s gave %v, which is not an RFC 9457 problem", method, path, resp)
	}
	return resp, &p
}

func (c client) call(method, path, body string) (response, error) {
	return c.callAs(method, path, "application/json", body)
}

// exchange sends one document and reads another.
func exchange[Out, In any](c client, method, path string, in In) (out Out, resp response, err error) {
	body, err := json.Marshal(in)
	if err == nil {
		resp, err = c.call(method, path, string(body))
	}
	if err == nil {
		err = json.Unmarshal([]byte(resp.body), &out)
	}
	return out, resp, err
}

// fetch reads a document.
func fetch[Out any](c client, path string) Out {
	c.t.Helper()
	resp, err := c.call(http.MethodGet, path, "")
	must(c.t, err)
	return decode[Out](c.t, resp.body)
}

func linkPath(code string) string { return "/links/" + url.PathEscape(code) }

func (c client) tryCreate(n newLink) (link, response, error) {
	return exchange[link](c, http.MethodPost, "/links", n)
}

// create fails unless a new link is made.
func (c client) create(n newLink) link {
	c.t.Helper()
	l, resp, err := c.tryCreate(n)
	if err != nil || resp.status != http.StatusCreated {
		c.t.Fatalf("creating %+v gave %v, %v; want 201", n, resp, err)
	}
	return l
}

// wantReused fails unless n is answered with a link that exists.
func (c client) wantReused(n newLink, want link) {
	c.t.Helper()
	l, resp, err := c.tryCreate(n)
	if err != nil || resp.status != http.StatusOK || l.Code != want.Code {
		c.t.Errorf("creating %+v gave %v, %v; want 200 and %s", n, resp, err, want.Code)
	}
}

func (c client) wantRefused(n newLink, status int, reason string) {
	c.t.Helper()
	_, _, err := c.tryCreate(n)
	wantProblem(c.t, err, status, reason)
}

func (c client) createBatch(links []newLink) []result {
	c.t.Helper()
	type answer struct {
		Results []result `json:"results"`
	}
	got, resp, err := exchange[answer](c, http.MethodPost, "/links/batch", batch{links})
	if err != nil || resp.status != http.StatusOK || len(got.Results) != len(links) {
		c.t.Fatalf("a batch of %d gave %v, %v", len(links), resp, err)
	}
	for i, r := range got.Results {
		if (r.Link == nil) == (r.Error == nil) {
			c.t.Fatalf("result %d is %+v, want a link or an error", i, r)
		}
	}
	return got.Results
}

func (c client) get(code string) link {
	c.t.Helper()
	return fetch[link](c, linkPath(code))
}

func (c client) tryEdit(code string, ch change) (link, error) {
	l, _, err := exchange[link](c, http.MethodPatch, linkPath(code), ch)
	return l, err
}

func (c client) edit(code string, ch change) link {
	c.t.Helper()
	l, err := c.tryEdit(code, ch)
	must(c.t, err)
	return l
}

// list follows a query, such as "tag=a&limit=5", through all its pages.
func (c client) list(query string) []link {
	c.t.Helper()
	p := fetch[page](c, "/links?"+query)
	links := p.Links
	for p.Next != "" {
		p = fetch[page](c, "/links?"+query+"&cursor="+url.QueryEscape(p.Next))
		links = append(links, p.Links...)
	}
	return links
}

// awaitTotal waits for visits to reach the store.
func (c client) awaitTotal(code string, want total) {
	c.t.Helper()
	eventually(c.t, func() error {
		got := c.get(code).total
		if got.Clicks > want.Clicks || got.Bots > want.Bots {
			c.t.Fatalf("%s has %+v, more than %+v", code, got, want)
		}
		if got != want {
			return fmt.Errorf("%s has %+v, want %+v", code, got, want)
		}
		return nil
	})
}

// wantTotal is for after a restart, when every visit must be in the store.
func (c client) wantTotal(code string, want total) {
	c.t.Helper()
	if got := c.get(code).total; got != want {
		c.t.Errorf("%s has %+v, want %+v", code, got, want)
	}
}

// example returns a destination that differs for each name.
func example[Name string | int | int64](name Name) string {
	return fmt.Sprintf("https://example.com/%v", name)
}

func codes(links []link) []string {
	names := make([]string, len(links))
	for i, l := range links {
		names[i] = l.Code
	}
	return names
}
