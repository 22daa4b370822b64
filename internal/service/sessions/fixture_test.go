package sessions

import (
	"log/slog"
	"net/netip"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"duan/internal/lib/password"
	"duan/internal/node/changelog"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/service/keys"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

const somePassword = "a long enough password"

var (
	admin     = accounts.Actor{ID: accounts.AdminID, Name: "admin", Role: accounts.Admin, Scope: accounts.Full}
	somewhere = netip.MustParseAddr("192.0.2.1")
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// node is one node's services. It hears of no other node's changes.
type node struct {
	*Service
	t testing.TB
}

func newNode(t testing.TB) node {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return openNode(t, db, "")
}

func openNode(t testing.TB, records store.Records, adminKey string) node {
	limits := ratelimit.NewLimits(ratelimit.Rates{}, [32]byte{}, nil, time.Now)
	t.Cleanup(limits.Close)
	feed, log := changelog.NewFeed(), audit.NewLog(records, slog.New(slog.DiscardHandler), time.Now)
	users, err := accounts.Open(t.Context(), accounts.Config{Records: records, Feed: feed, Audit: log, Now: time.Now})
	must(t, err)
	k, err := keys.Open(t.Context(), keys.Config{
		Accounts: users, Records: records, Feed: feed, Audit: log, Limits: limits, AdminKey: adminKey, Now: time.Now,
	})
	must(t, err)
	s := New(Config{
		Accounts: users, Keys: k, Records: records, Audit: log, Limits: limits, Hasher: password.NewHasher(), Now: time.Now,
	})
	if adminKey != "" {
		must(t, users.RestoreAdmin(t.Context()))
	}
	return node{s, t}
}

func (n node) addUser(name string, role accounts.Role) accounts.Actor {
	n.t.Helper()
	user, err := n.accounts.AddUser(n.t.Context(), admin, accounts.NewUser{Name: name, Role: role})
	must(n.t, err)
	return n.accounts.ActorOf(user.ID, accounts.Full)
}

// addKey returns a new full key, and who it acts as.
func (n node) addKey(user string) (keys.Key, accounts.Actor) {
	n.t.Helper()
	key, err := n.keys.AddKey(n.t.Context(), admin, keys.NewKey{User: user})
	must(n.t, err)
	actor, err := n.keys.Authenticate(n.t.Context(), key.Key, somewhere)
	must(n.t, err)
	return key, actor
}

func (n node) linkToken(maker accounts.Actor, user string) string {
	n.t.Helper()
	login, err := n.AddLoginLink(n.t.Context(), maker, NewLoginLink{User: user})
	must(n.t, err)
	_, token, _ := strings.Cut(login.URL, "token=")
	return token
}

// changePassword sets somePassword from a session, and returns the new session.
func (n node) changePassword(token string) string {
	n.t.Helper()
	session, err := n.Resume(n.t.Context(), token)
	must(n.t, err)
	token, err = n.SetPassword(n.t.Context(), session, somePassword, somePassword, somewhere)
	must(n.t, err)
	return token
}

// access is every way that a user has into the dashboard.
type access struct {
	user, session, link string
}

// gainAccess signs in by a link that maker made, sets a password, and has another link made.
func (n node) gainAccess(maker accounts.Actor, user string) access {
	n.t.Helper()
	session, err := n.UseLoginLink(n.t.Context(), n.linkToken(maker, user))
	must(n.t, err)
	return access{user: user, session: n.changePassword(session), link: n.linkToken(maker, user)}
}

// wantWaysIn names those that work, of "password", "session" and "link".
func (n node) wantWaysIn(a access, want string) {
	n.t.Helper()
	var ways []string
	if _, err := n.SignIn(n.t.Context(), a.user, somePassword, somewhere); err == nil {
		ways = append(ways, "password")
	}
	if _, err := n.Resume(n.t.Context(), a.session); err == nil {
		ways = append(ways, "session")
	}
	if _, err := n.UseLoginLink(n.t.Context(), a.link); err == nil {
		ways = append(ways, "link")
	}
	if got := strings.Join(ways, " "); got != want {
		n.t.Errorf("%s gets in by %q, want %q", a.user, got, want)
	}
}
