package sqlstore

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"duan/internal/store"
)

// formatOneFile returns the path of a SQLite store of format 1.
func formatOneFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "duan.db")
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	check(t, sqliteMigrator.run(t.Context(), db, 1))
	_, err = db.Exec("INSERT INTO records (kind, name, version, body) VALUES ('system', CAST('old' AS BLOB), 1, '7')")
	check(t, err)
	return path
}

func TestReadingASQLiteFileChangesNothingInItsFolder(t *testing.T) {
	path := formatOneFile(t)
	before, err := os.ReadFile(path)
	check(t, err)
	s, err := ReadSQLite(t.Context(), path)
	check(t, err)
	check(t, s.Check(t.Context()))
	wantOldRecord(t, s, nil)
	after, err := os.ReadFile(path)
	check(t, err)
	files, err := os.ReadDir(filepath.Dir(path))
	check(t, err)
	if !bytes.Equal(before, after) || len(files) != 1 {
		t.Errorf("the file has changed, or its folder has: %v", files)
	}
}

func TestCheckFindsADamagedPage(t *testing.T) {
	path := formatOneFile(t)
	data, err := os.ReadFile(path)
	check(t, err)
	clear(data[len(data)-4096:])
	check(t, os.WriteFile(path, data, 0o600))
	s, err := ReadSQLite(t.Context(), path)
	check(t, err)
	defer s.Close()
	if s.Check(t.Context()) == nil {
		t.Error("the file passed")
	}
}

func TestOnlyAnIdleDuanStoreIsRead(t *testing.T) {
	inUse := formatOneFile(t)
	server, err := OpenSQLite(t.Context(), inUse)
	check(t, err)
	defer server.Close()
	empty := filepath.Join(t.TempDir(), "empty.db")
	check(t, os.WriteFile(empty, nil, 0o600))
	for path, want := range map[string]error{inUse: errInUse, empty: store.ErrNoStore, empty + "2": os.ErrNotExist} {
		if _, err := ReadSQLite(t.Context(), path); !errors.Is(err, want) {
			t.Errorf("%s gave %v, want %v", path, err, want)
		}
	}
}

func TestASQLiteFileOfANewerFormatIsNeitherServedNorRead(t *testing.T) {
	path := formatOneFile(t)
	s, err := OpenSQLite(t.Context(), path)
	wantOldRecord(t, s, err)
	db, err := sql.Open("sqlite", path)
	check(t, err)
	defer db.Close()
	wantFormat(t, db, store.Format)
	_, err = db.Exec(fmt.Sprintf("INSERT INTO duan_format VALUES (%d, TRUE)", store.Format+1))
	check(t, err)
	if _, err := ReadSQLite(t.Context(), path); !errors.Is(err, store.ErrTooNew) {
		t.Errorf("got %v, want ErrTooNew", err)
	}
	if _, err := OpenSQLite(t.Context(), path); !errors.Is(err, store.ErrTooNew) {
		t.Errorf("opening it gave %v, want ErrTooNew", err)
	}
}
