package e2e

import (
	"crypto/md5" //nolint:gosec // YOURLS's clients sign with it.
	"crypto/sha512"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestAKeyMadeForYOURLSTakesTimestampedSignatures(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	key := strings.TrimSpace(s.shell.run(exitDone, "key", "add", "--yourls", "--scope", "create").stdout)
	plain := strings.TrimSpace(s.shell.run(exitDone, "key", "add").stdout)
	s.restart()
	call := func(key, action string, age time.Duration, status int) string {
		stamp := fmt.Sprint(time.Now().Add(-age).Unix())
		signature := fmt.Sprintf("%x", md5.Sum([]byte(stamp+key))) //nolint:gosec // As above.
		if age < 0 {
			signature = fmt.Sprintf("%x", sha512.Sum512([]byte(key+stamp)))
		}
		return s.yourls(signature).send("timestamp="+stamp+"&action="+action, status).body
	}
	wantText(t, "the title", call(key, "shorturl&title=a%0Ab&url="+example(1), time.Hour, http.StatusOK), "a b")
	call(key, "shorturl&url="+example(2), -time.Minute, http.StatusOK)
	call(key, "db-stats", 0, http.StatusForbidden)
	wantText(t, "the refusal", call(key, "version", 13*time.Hour, http.StatusForbidden), "12 hours")
	wantText(t, "the refusal", call(plain, "version", 0, http.StatusForbidden), "--yourls")
	wantNoText(t, "a backup", string(fileBytes(t, s.backUp())), key)

	type listed struct {
		ID     string
		YOURLS bool
	}
	for _, k := range fetch[struct{ Keys []listed }](s.client, "/keys").Keys {
		if k.YOURLS {
			s.shell.run(exitDone, "key", "remove", k.ID)
		}
	}
	call(key, "shorturl&url="+example(3), 0, http.StatusForbidden)
}

func TestShlinksAPITidiesInputAndSearchesDomainsAsShlinkDoes(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	api := s.shlink()
	s.mustCall(http.MethodPost, "/domains", `{"host":"go.example"}`)
	made := api.want("POST /short-urls", `{"longUrl":"https://example.com/","customSlug":"my slug","domain":"go.example",
		"tags":["Spring Sale"],"title":"a\n`+strings.Repeat("b", 600)+`"}`, http.StatusOK)
	wantText(t, "the link", made.body, `"my-slug"`, `["spring-sale"]`, `"a `+strings.Repeat("b", 498)+`"`)
	s.mustCall(http.MethodPost, "/links", `{"longURL":"https://go.example.org/","alias":"own","tags":["Spring Sale"]}`)
	s.create(aliased("other"))
	wantText(t, "the edit", api.want("PATCH /short-urls/own", `{"tags":["Spring Sale","New Tag"]}`, http.StatusOK).body,
		`"Spring Sale"`, `"new-tag"`)
	api.wantListed("tags[]=Spring+Sale", "own my-slug")
	api.wantListed("searchTerm=GO.example", "own my-slug")
}
