package accounts

import (
	"log/slog"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/node/changelog"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
)

var admin = Actor{ID: AdminID, Name: adminName, Role: Admin, Scope: Full}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// node is one node's Accounts. It hears of no other node's changes.
type node struct {
	*Accounts
	t testing.TB
}

func newNode(t testing.TB) node {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	return openNode(t, db)
}

func openNode(t testing.TB, records store.Records) node {
	log := audit.NewLog(records, slog.New(slog.DiscardHandler), time.Now)
	a, err := Open(t.Context(), Config{Records: records, Feed: changelog.NewFeed(), Audit: log, Now: time.Now})
	must(t, err)
	return node{a, t}
}

func (n node) addUser(name string, role Role) Actor {
	n.t.Helper()
	user, err := n.AddUser(n.t.Context(), admin, NewUser{Name: name, Role: role})
	must(n.t, err)
	return n.ActorOf(user.ID, Full)
}
