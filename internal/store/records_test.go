package store_test

import (
	"path/filepath"
	"testing"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

type counter struct {
	Next int `json:"next"`
}

func openStore(t *testing.T) store.Store {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { db.Close() })
	return db
}

func advance(c *counter) error {
	c.Next++
	return nil
}

func TestAKindThatCopyWouldMissCannotBeWritten(t *testing.T) {
	if _, err := store.Modify(t.Context(), openStore(t), "unlisted", "n", advance); err == nil {
		t.Error("Modify took it")
	}
	if _, err := store.Encode("unlisted", "n", counter{}); err == nil {
		t.Error("Encode took it")
	}
}
