package e2e

import (
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
)

func TestWhoeverCanReadTheDataFolderCanAlwaysGetIn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addKey("admin", "read")
	first := decodeLines[apiKey](t, s.shell.run(exitDone, "key", "list", "--json").stdout)[0]
	s.shell.run(exitDone, "key", "remove", first.ID)
	s.wantCallRefused(http.MethodGet, "/links", "", http.StatusUnauthorized, "unauthorized")
	s.signIn("admin").get("admin/users", http.StatusOK)

	s.shell.run(exitDone, "user", "add", "second", "--role", "admin")
	s.shell.run(exitDone, "user", "remove", "admin")
	wantText(t, "the login", s.shell.run(exitDone, "login").stderr, "signs second in")

	s.stop()
	lost := s.saved().Key
	must(t, os.Remove(s.savedPath()))
	s.start()
	s.restart()
	wantText(t, "the login", s.shell.run(exitDone, "login").stderr, "signs second in")
	s.withKey(lost).wantCallRefused(http.MethodGet, "/links", "", http.StatusUnauthorized, "unauthorized")
}

func TestAMemberListsAndRevokesTheirOwnKeys(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei, spare, shop := s.addUser("mei", "member"), s.addKey("mei", "read"), s.addKey("mei", "create")
	commands := s.shell.with("DUAN_KEY=" + mei.key)
	if keys := decodeLines[apiKey](t, commands.run(exitDone, "key", "list", "--json").stdout); len(keys) != 3 {
		t.Errorf("she sees %+v, want her own three", keys)
	}
	commands.run(exitDone, "key", "remove", spare.ID)

	browser := s.signIn("mei")
	page := browser.get("account", http.StatusOK).body
	wantText(t, "her account", page, shop.ID)
	wantNoText(t, "her account", page, spare.ID, "first start")
	browser.post("account", "do=revoke&id="+shop.ID, http.StatusSeeOther)
	s.withKey(shop.Key).wantRefused(aliased("more"), http.StatusUnauthorized, "unauthorized")
}

func TestAUserCanBeSignedOutByCommandAndInTheDashboard(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.addUser("mei", "member")
	for _, signOut := range []func(mei viewer){
		func(viewer) { s.shell.run(exitDone, "user", "sign-out", "mei") },
		func(viewer) { s.signIn("admin").post("admin/users", "do=sign-out&id=3", http.StatusSeeOther) },
		func(mei viewer) { mei.post("account", "do=sign-out", http.StatusSeeOther) },
	} {
		mei := s.signIn("mei")
		mei = mei.after(mei.post("account", "password=her-own-password", http.StatusSeeOther))
		signOut(mei)
		mei.wantSignedOut()
		viewer{port: s.main}.post("sign-in", "name=mei&password=her-own-password", http.StatusUnauthorized)
	}
}

func TestTheAdminsPageOfKeysIsPaged(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for range 59 {
		s.addKey("admin", "read")
	}
	admin := s.signIn("admin")
	first := admin.get("admin/keys", http.StatusOK).body
	second := admin.get(regexp.MustCompile(`admin/keys\?cursor=[\w.]+`).FindString(first), http.StatusOK).body
	const button = `name="id"`
	if strings.Count(first, button) != 50 || strings.Count(second, button) != 10 {
		t.Errorf("the pages have %d and %d keys", strings.Count(first, button), strings.Count(second, button))
	}
	if all := fetch[struct{ Keys []apiKey }](s.client, "/keys").Keys; len(all) != 60 {
		t.Errorf("the API lists %d keys", len(all))
	}
}
