package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
)

func TestEachSizeIsTakenAtItsLimitAndRefusedOverIt(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	text := func(before, after string) func(int) string {
		return func(n int) string { return before + strings.Repeat("a", n) + after }
	}
	field := func(name string) func(int) string { return text(`{"longURL":"https://example.com","`+name+`":"`, `"}`) }
	list := func(before, item string) func(int) string {
		return func(n int) string {
			items := make([]string, n)
			for i := range items {
				items[i] = fmt.Sprintf(item, i)
			}
			return before + strings.Join(items, ",") + "]}"
		}
	}
	padded := func(start string) func(int) string {
		return func(n int) string { return start + strings.Repeat(" ", n-len(start)-1) + "}" }
	}
	for _, c := range []struct {
		name, path    string
		limit, status int
		body          func(n int) string
	}{
		{"destination", "/links", 32<<10 - len(example("")), 422, text(`{"longURL":"`+example(""), `"}`)},
		{"alias", "/links", 255, 422, field("alias")},
		{"title", "/links", 500, 422, field("title")},
		{"channel", "/links", 64, 422, field("channel")},
		{"password", "/links", 256, 422, field("password")},
		{"idempotency key", "/links", 255, 422, field("idempotencyKey")},
		{"tag", "/links", 64, 422, text(`{"longURL":"https://example.com","tags":["`, `"]}`)},
		{"tags", "/links", 20, 422, list(`{"longURL":"https://example.com","tags":[`, `"t%d"`)},
		{"request", "/links", 128 << 10, 413, padded(`{"longURL":"https://example.com"`)},
		{"batch's bytes", "/links/batch", 16 << 20, 413, padded(`{"links":[]`)},
		{"batch's rows", "/links/batch", 1000, 413, list(`{"links":[`, `{"longURL":"https://example.com/%d","title":"\"`+strings.Repeat(",", 100)+`"}`)},
		{"batch of bans", "/bans/batch", 1000, 413, list(`{"bans":[`, `{"host":"h%d.example"}`)},
		{"banned prefix", "/bans", 500 - len("bad.example/"), 422, text(`{"url":"https://bad.example/`, `"}`)},
		{"note", "/bans", 500, 422, text(`{"host":"bad.example","note":"`, `"}`)},
		{"user's name", "/users", 64, 422, text(`{"name":"`, `"}`)},
		{"key's name", "/keys", 64, 422, text(`{"name":"`, `"}`)},
	} {
		if _, err := s.call(http.MethodPost, c.path, c.body(c.limit)); err != nil {
			t.Errorf("the %s at its limit: %v", c.name, err)
		}
		for _, n := range []int{c.limit + 1, min(c.limit*20, c.limit+1<<20)} {
			// A server that stops reading may close the connection before it is heard.
			resp, err := s.call(http.MethodPost, c.path, c.body(n))
			if resp.status != c.status && resp.status != http.StatusRequestEntityTooLarge && (c.status != 413 || !isUnreachable(err)) {
				t.Errorf("the %s at %d gave %v, %v; want %d", c.name, n, resp, err, c.status)
			}
		}
	}

	s.create(aliased("a"))
	for _, v := range s.listeners() {
		v.want(v.form("a+", "reason", strings.Repeat("\U0001F600", 500)), http.StatusOK)
		v.want(v.form("a+", "reason", strings.Repeat("a", 501)), http.StatusUnprocessableEntity)
		v.want(v.form("a+", "reason", " "), http.StatusUnprocessableEntity)
		v.want(v.form("a+", "reason", strings.Repeat("a", 8<<10-len("reason="))), http.StatusUnprocessableEntity)
		v.want(v.form("a+", "reason", strings.Repeat("a", 9<<10)), http.StatusRequestEntityTooLarge)
	}
}

func TestAUserHasAtMostAHundredKeys(t *testing.T) {
	t.Parallel()
	mei := startServer(t).addUser("mei", "member")
	for range 99 {
		mei.addKey("", "read")
	}
	mei.wantCallRefused(http.MethodPost, "/keys", "{}", http.StatusConflict, "conflict")
}
