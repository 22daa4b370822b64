package e2e

import (
	"fmt"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func TestNewLinkKeepsEveryField(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--base-url", "https://go.example")
	made := s.create(newLink{
		LongURL: "Example.com/A b", Alias: "春/Sale", Channel: "微信", Title: "<Spring> & more", Tags: []string{"a", "b"},
		Redirect: 307, ForwardQuery: true,
	})
	want := link{
		Code: "春/Sale", ShortURL: "https://go.example/%E6%98%A5/Sale", LongURL: "https://example.com/A%20b", Owner: "admin",
		Channel: "微信", Title: "<Spring> & more", Tags: []string{"a", "b"}, Redirect: 307, ForwardQuery: true,
		CreatedAt: made.CreatedAt, Status: "active",
	}
	s.restart()
	for _, got := range []link{made, s.get(made.Code)} {
		if !reflect.DeepEqual(got, want) || got.CreatedAt.IsZero() {
			t.Errorf("got %+v\nwant %+v", got, want)
		}
	}
}

func TestSameRequestGetsTheSameLinkWhileItIsActive(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	plain := newLink{LongURL: example(1)}
	first := s.create(plain)
	s.wantReused(newLink{LongURL: " EXAMPLE.com/1 "}, first)
	s.wantReused(newLink{LongURL: example(1), Redirect: 302}, first)
	for _, other := range []newLink{
		{Channel: "mail"}, {Channel: "post"}, {Title: "mail"}, {Tags: []string{"mail"}}, {Redirect: 301}, {ForwardQuery: true}, {Alias: "mail"},
	} {
		other.LongURL = plain.LongURL
		s.wantReused(other, s.create(other))
	}
	for range 2 {
		s.create(newLink{LongURL: example(1), Reuse: new(false)})
	}
	s.restart()
	s.wantReused(plain, first)

	s.edit(first.Code, change{Disabled: new(true)})
	second := s.create(plain)
	s.edit(first.Code, change{Disabled: new(false)})
	s.wantReused(plain, second)
}

func TestIdempotencyKeyOutranksTheRulesOfReuse(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	fresh := newLink{LongURL: example(1), Reuse: new(false), IdempotencyKey: "first"}
	made := s.create(fresh)
	s.wantReused(fresh, made)
	s.create(newLink{LongURL: example(1), Reuse: new(false), IdempotencyKey: "First"})

	// A key that was answered with a reused link stays tied to it.
	shared := s.create(newLink{LongURL: example(2)})
	keyed := newLink{LongURL: example(2), IdempotencyKey: "second"}
	s.wantReused(keyed, shared)
	s.edit(shared.Code, change{Disabled: new(true)})
	s.restart()
	s.wantReused(keyed, shared)
}

func TestBatchAnswersEachRowInOrder(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	keyed := newLink{LongURL: example(4), Reuse: new(false), IdempotencyKey: "k"}
	results := s.createBatch([]newLink{
		{LongURL: example(1)}, {LongURL: example(1)}, keyed, keyed, {LongURL: example(2), Alias: "one"},
		{LongURL: example(3), Alias: "ONE"}, {LongURL: "javascript:x"}, {LongURL: ""}, {LongURL: example(5), Alias: "a b"},
		{LongURL: example(6), Redirect: 303}, {LongURL: example(7), Title: strings.Repeat("t", 501)}, {LongURL: example(8)},
	})
	var got []string
	for _, r := range results {
		if r.Error != nil {
			got = append(got, r.Error.Reason)
		} else {
			got = append(got, r.Link.LongURL)
			must(t, s.public.follows(*r.Link))
		}
	}
	want := []string{
		example(1), example(1), example(4), example(4), example(2),
		"alias-taken", "invalid-url", "invalid-url", "invalid-alias", "invalid-field", "invalid-field", example(8),
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
	if links := s.list(""); len(links) != 4 {
		t.Errorf("%d links were made, want 4", len(links))
	}
}

func TestDataShortenTakesJSONOrAForm(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const destination = "https://example.com/?a=1&b=%20+"
	var links []link
	for contentType, body := range map[string]string{
		"application/json":                  fmt.Sprintf(`{"longURL":%q}`, destination),
		"application/x-www-form-urlencoded": "longURL=" + url.QueryEscape(destination),
	} {
		resp, err := s.callAs(http.MethodPost, "/data/shorten", contentType, body)
		if err != nil || resp.status != http.StatusOK {
			t.Fatalf("%s gave %v, %v", contentType, resp, err)
		}
		links = append(links, decode[link](t, resp.body))
	}
	if links[0].Code != links[1].Code {
		t.Errorf("one URL got the codes %q", codes(links))
	}
	s.wantRedirect(links[0].Code, destination)
}

func TestMalformedRequestsAreProblems(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const unknown = `{"longURL":"https://example.com","colour":"red"}`
	for _, c := range []struct{ path, body, named string }{
		{"/links", unknown, "colour"},
		{"/data/shorten", unknown, "colour"},
		{"/links/batch", `{"links":[` + unknown + `]}`, "colour"},
		{"/links", `{}`, "longURL"},
		{"/links", `{"longURL":7}`, "longURL"},
		{"/links", `{"longURL":`, ""},
		{"/links", `[]`, ""},
		{"/links", ``, ""},
	} {
		resp, err := s.call(http.MethodPost, c.path, c.body)
		if p := decode[problem](t, resp.body); err == nil || p.Status/100 != 4 || p.Reason == "" || p.Detail == "" {
			t.Errorf("%s with %s gave %v", c.path, c.body, resp)
		}
		wantText(t, "the problem for "+c.body, resp.body, c.named)
	}
	for _, path := range []string{"/links/absent", "/no-such-route"} {
		_, err := s.call(http.MethodGet, path, "")
		wantProblem(t, err, http.StatusNotFound, "not-found")
	}
}

func TestFieldsMayReachTheirLimitsButNotPassThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	var tags []string
	for i := range 21 {
		tags = append(tags, fmt.Sprintf("%02d%s", i, strings.Repeat("短", 62)))
	}
	title := strings.Repeat("短", 500)
	full := s.create(newLink{LongURL: example(1), Title: title, Tags: tags[:20], Channel: tags[0]})
	for _, over := range []newLink{{Title: title + "x"}, {Tags: tags}, {Tags: []string{tags[0] + "x"}}, {Channel: tags[0] + "x"}} {
		over.LongURL = example(2)
		s.wantRefused(over, http.StatusUnprocessableEntity, "invalid-field")
	}
	for _, over := range []change{{Title: new(title + "x")}, {Tags: &tags}} {
		_, err := s.tryEdit(full.Code, over)
		wantProblem(t, err, http.StatusUnprocessableEntity, "invalid-field")
	}
}

func TestRequestsMayReachTheirLimitsButNotPassThem(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const one = `{"longURL":"https://example.com"}`
	for _, c := range []struct {
		path, body string
		limit      int
	}{{"/links", one, 128 << 10}, {"/data/shorten", one, 128 << 10}, {"/links/batch", `{"links":[` + one + `]}`, 16 << 20}} {
		padded := strings.Repeat(" ", c.limit-len(c.body)) + c.body
		if _, err := s.call(http.MethodPost, c.path, padded); err != nil {
			t.Errorf("%s with %d bytes: %v", c.path, len(padded), err)
		}
		_, err := s.call(http.MethodPost, c.path, " "+padded)
		wantProblem(t, err, http.StatusRequestEntityTooLarge, "too-large")
	}

	links := slices.Repeat([]newLink{{LongURL: example(1)}}, 1001)
	s.createBatch(links[:1000])
	_, _, err := exchange[page](s.client, http.MethodPost, "/links/batch", batch{links})
	wantProblem(t, err, http.StatusRequestEntityTooLarge, "too-large")
}
