package keys

import (
	"log/slog"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/node/changelog"
	"duan/internal/node/ratelimit"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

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
	return openNode(t, db)
}

func openNode(t testing.TB, records store.Records) node {
	limits := ratelimit.NewLimits(ratelimit.Rates{}, [32]byte{}, nil, time.Now)
	t.Cleanup(limits.Close)
	feed, log := changelog.NewFeed(), audit.NewLog(records, slog.New(slog.DiscardHandler), time.Now)
	users, err := accounts.Open(t.Context(), accounts.Config{Records: records, Feed: feed, Audit: log, Now: time.Now})
	must(t, err)
	s, err := Open(t.Context(), Config{
		Accounts: users, Records: records, Feed: feed, Audit: log, Limits: limits, Now: time.Now,
	})
	must(t, err)
	return node{s, t}
}

func (n node) addUser(name string, role accounts.Role) accounts.Actor {
	n.t.Helper()
	user, err := n.accounts.AddUser(n.t.Context(), admin, accounts.NewUser{Name: name, Role: role})
	must(n.t, err)
	return n.accounts.ActorOf(user.ID, accounts.Full)
}

// addKey returns a new full key, and who it acts as.
func (n node) addKey(user string) (Key, accounts.Actor) {
	n.t.Helper()
	key, err := n.AddKey(n.t.Context(), admin, NewKey{User: user})
	must(n.t, err)
	actor, err := n.Authenticate(n.t.Context(), key.Key, somewhere)
	must(n.t, err)
	return key, actor
}
