package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

func TestAKeyShowsItsLastUseUntilItIsRevoked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.shell.run(exitDone, "user", "add", "mei")
	key := decode[apiKey](t, s.shell.run(exitDone, "key", "add", "--user", "mei", "--scope", "read", "--json").stdout)
	lastUse := func() time.Time {
		listed := s.shell.run(exitDone, "key", "list", "--json").stdout
		wantNoText(t, "the list of keys", listed, key.Key)
		return decodeLines[apiKey](t, listed)[1].LastUsedAt
	}
	if at := lastUse(); !at.IsZero() {
		t.Errorf("a new key was last used at %v", at)
	}
	s.withKey(key.Key).list("")
	used := lastUse()
	s.restart()
	if kept := lastUse(); used.IsZero() || !kept.Equal(used) {
		t.Errorf("the last use is %v, and %v after a restart", used, kept)
	}
	s.shell.run(exitDone, "key", "remove", key.ID)
	s.withKey(key.Key).wantCallRefused(http.MethodGet, "/links", "", http.StatusUnauthorized, "unauthorized")
}

func TestARemovedUsersKeysStopAndLinksGoOn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei := s.addUser("mei", "member")
	l := mei.create(aliased("hers"))
	s.shell.run(exitDone, "user", "remove", "mei")
	namesake := s.addUser("mei", "member")
	mei.wantRefused(aliased("more"), http.StatusUnauthorized, "unauthorized")
	s.wantRedirect(l.Code, l.LongURL)
	if got := namesake.list(""); len(got) > 0 {
		t.Errorf("a new user of the same name sees %v", codes(got))
	}
}

func TestTheLastAdminStays(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	wantText(t, "the refusal", s.shell.run(exitFailed, "user", "remove", "admin").stderr, "last admin")
	both := []client{s.client, s.addUser("second", "admin")}
	removed := make([]bool, 2)
	together(t, 2, func(i int) error {
		_, err := both[i].call(http.MethodDelete, "/users/"+[]string{"admin", "second"}[i], "")
		if removed[i] = err == nil; isProblem(err, http.StatusConflict, "conflict") {
			return nil
		}
		return err
	})
	if removed[0] == removed[1] {
		t.Errorf("of two admins who left at once, these did: %v", removed)
	}
}

func TestAdminKeyBringsTheAdminBack(t *testing.T) {
	t.Parallel()
	const wayBack = "a-key-of-the-operator"
	s := startServer(t)
	old := s.key
	s.addUser("second", "admin").mustCall(http.MethodDelete, "/users/admin", "")
	s.flags = []string{"--admin-key", wayBack}
	s.restart()
	wantText(t, "the users", s.withKey(wayBack).mustCall(http.MethodGet, "/users", "").body, `"name":"admin"`)
	s.withKey(old).wantRefused(aliased("a"), http.StatusUnauthorized, "unauthorized")
}

func TestAnonymousCreatesTakeAWebURLAndNothingElse(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--allow-anonymous")
	stranger, plain := s.withKey(""), newLink{LongURL: example("open")}
	l := stranger.create(plain)
	s.wantRedirect(l.Code, l.LongURL)
	s.awaitTotal(l.Code, total{Clicks: 2})
	if again := post[link](stranger, "/data/shorten", plain); again.Code != l.Code || again.Clicks != 0 || again.Owner != "anonymous" {
		t.Errorf("the next stranger got %+v, want the same link without its clicks", again)
	}
	stranger.wantRefused(aliased("mine"), http.StatusUnauthorized, "unauthorized")
	stranger.wantRefused(newLink{LongURL: "tel:+15550100"}, http.StatusUnprocessableEntity, "invalid-url")
	stranger.wantCallRefused(http.MethodPost, "/links/batch", encode(t, batch{[]newLink{plain}}), http.StatusUnauthorized, "unauthorized")
	stranger.wantCallRefused(http.MethodGet, linkPath(l.Code), "", http.StatusUnauthorized, "unauthorized")
	s.withKey("duan_wrong").wantRefused(plain, http.StatusUnauthorized, "unauthorized")
	s.addBan(ban{User: "anonymous"})
	s.wantStatus(l.Code, http.StatusGone)
	stranger.wantRefused(newLink{LongURL: example("more")}, http.StatusForbidden, "banned")
}

func TestTheAuditLogSaysWhoDidWhatAndWhen(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links", "--base-url", "https://s.example")
	mei := s.addUser("mei", "member")
	key := s.addKey("mei", "read")
	s.mustCall(http.MethodDelete, "/keys/"+key.ID, "")
	s.addBan(ban{Host: "bad.example"})()
	s.mustCall(http.MethodDelete, "/domains/"+someDomain(place{server: s}, "go"), "")
	mei.create(aliased("old"))
	mei.edit("old", change{Title: new("Her own business")})
	mei.edit("old", change{LongURL: new(example(strings.Repeat("n", 30_000)))})
	s.edit("old", change{Disabled: new(true)})
	mei.mustCall(http.MethodDelete, "/links/old", "")
	s.mustCall(http.MethodDelete, "/users/mei", "")

	type entry struct {
		Time                         time.Time
		User, Action, Target, Detail string
	}
	printed := s.shell.run(exitDone, "audit", "--json").stdout
	entries := decodeLines[entry](t, printed)
	var got []string
	for _, e := range slices.Backward(entries) {
		if got = append(got, e.User+" "+e.Action); e.Time.IsZero() || e.Target == "" || len(e.Detail) > 4100 {
			t.Errorf("%s has the time %v, the target %q and %d bytes of detail", e.Action, e.Time, e.Target, len(e.Detail))
		}
	}
	if want := []string{
		"admin user.add", "admin key.add", "admin key.add", "admin key.remove", "admin ban.add", "admin ban.remove", "admin domain.add",
		"admin domain.remove", "mei link.destination", "admin link.disable", "mei link.delete", "admin user.remove",
	}; !slices.Equal(got, want) {
		t.Errorf("the log holds\n%q, want\n%q", got, want)
	}
	wantText(t, "the log", printed, "https://s.example/old", example("old")+" to "+example("nnn"))
	wantNoText(t, "the log", printed, key.Key, mei.key)

	type logPage struct {
		Entries []entry
		Next    string
	}
	first := fetch[logPage](s.client, "/audit?limit=7")
	second := fetch[logPage](s.client, "/audit?limit=7&cursor="+first.Next)
	if !slices.Equal(append(first.Entries, second.Entries...), entries) || second.Next != "" {
		t.Error("two pages of the log do not add up to it")
	}
}
