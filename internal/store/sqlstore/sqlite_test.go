package sqlstore_test

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
	"duan/internal/store/storetest"
	"duan/internal/testlab/testenv"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newPath(t *testing.T) string { return filepath.Join(t.TempDir(), "duan.db") }

func openSQLite(t *testing.T, path string) *sqlstore.SQLite {
	t.Helper()
	s, err := sqlstore.OpenSQLite(t.Context(), path)
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

func openError(t *testing.T, path string) error {
	t.Helper()
	s, err := sqlstore.OpenSQLite(t.Context(), path)
	if err == nil {
		s.Close()
		t.Fatalf("%s was opened", path)
	}
	return err
}

func TestSQLiteKeepsTheContract(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return openSQLite(t, newPath(t)) })
}

func TestSQLiteFileHasOneUserAtATime(t *testing.T) {
	// These characters mean something in the URI that the driver is given.
	path := filepath.Join(t.TempDir(), "短 100%41 #1.db")
	first := openSQLite(t, path)
	if !first.Exclusive() {
		t.Error("the store does not call itself exclusive")
	}
	if err := openError(t, path); !strings.Contains(err.Error(), "already using") {
		t.Errorf("the second open failed with: %v", err)
	}
	must(t, first.PutRecord(t.Context(), store.Record{Kind: store.KindSystem, Name: "n", Body: []byte("7")}))
	must(t, first.Close())
	if info, err := os.Stat(path); err != nil || info.Size() == 0 {
		t.Fatalf("the data went to another file (%v)", err)
	}
	if n, err := store.Load[int](t.Context(), openSQLite(t, path), store.KindSystem, "n"); err != nil || n != 7 {
		t.Errorf("after reopening, the record is %d, %v; want 7", n, err)
	}
}

func TestSQLiteLockCoversSymbolicLinks(t *testing.T) {
	path, other := newPath(t), newPath(t)
	openSQLite(t, path)
	if os.Symlink(path, other) != nil {
		testenv.Missing(t, "the right to make symbolic links")
	}
	if err := openError(t, other); !strings.Contains(err.Error(), "already using") {
		t.Errorf("the second open failed with: %v", err)
	}
}

func TestSQLiteFileIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		testenv.Missing(t, "Unix file modes")
	}
	path := newPath(t)
	openSQLite(t, path)
	for _, file := range []string{path, path + "-wal"} {
		info, err := os.Stat(file)
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("%s has the mode %v", file, info.Mode())
		}
	}
}

func TestAStoreIsMarkedAsCopiedByARelativePath(t *testing.T) {
	t.Chdir(t.TempDir())
	const path = "a store?.db"
	s := openSQLite(t, path)
	must(t, sqlstore.MarkCopied(t.Context(), path))
	_, err := s.GetRecord(t.Context(), store.KindSystem, store.CopiedRecord)
	must(t, err)
}
