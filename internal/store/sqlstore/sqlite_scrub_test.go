package sqlstore

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"duan/internal/store"
)

func TestWhatWasOverwrittenIsInNoFileAfterAScrub(t *testing.T) {
	file := filepath.Join(t.TempDir(), "duan.db")
	db, err := OpenSQLite(t.Context(), file)
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	random := rand.New(rand.NewPCG(1, 2))
	var secret []store.Revision
	for batch := range 30 {
		var rows []*store.Row
		for i := range 100 {
			row := &store.Row{ID: store.ID(fmt.Sprint("\x02", random.Uint64()))}
			row.Code, row.Owner, row.CreatedAt = string(row.ID[1:]), 1, time.UnixMicro(int64(100*batch+i+1)).UTC()
			row.LongURL = "https://example.com/" + strings.Repeat("x", random.IntN(200))
			if i%3 == 0 {
				erased := *row
				erased.LongURL = ""
				row.LongURL += "secret"
				secret = append(secret, store.Revision{Old: row, New: &erased})
			}
			rows = append(rows, row)
		}
		if _, err := db.Insert(t.Context(), rows); err != nil {
			t.Fatal(err)
		}
	}
	copies := func() (n int) {
		for _, name := range []string{file, file + "-wal"} {
			data, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			n += bytes.Count(data, []byte("xsecret"))
		}
		return n
	}
	if copies() < len(secret)/2 {
		t.Fatalf("the files have only %d copies to begin with", copies())
	}
	if _, err := db.UpdateMany(t.Context(), secret); err != nil {
		t.Fatal(err)
	}
	if err := db.Scrub(t.Context()); err != nil {
		t.Fatal(err)
	}
	if n := copies(); n > 0 {
		t.Errorf("the files still have %d of %d destinations", n, len(secret))
	}
}

func TestAScrubSaysWhenAReaderKeepsItFromFinishing(t *testing.T) {
	db, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for round := range 2 {
		if err := db.AddRecords(t.Context(), []store.Record{{Kind: store.KindSystem, Name: fmt.Sprint(round), Body: []byte("{}")}}); err != nil {
			t.Fatal(err)
		}
		reading, err := db.scans.QueryContext(t.Context(), "SELECT name FROM duan_records")
		if err != nil || !reading.Next() {
			t.Fatal("nothing is being read:", err)
		}
		if err := db.Scrub(t.Context()); !errors.Is(err, errLogInUse) {
			t.Errorf("during a read: %v", err)
		}
		if err := errors.Join(reading.Err(), reading.Close(), db.Scrub(t.Context())); err != nil {
			t.Errorf("after the read: %v", err)
		}
		var timeout int
		err = eachRow(t.Context(), db.writer, "PRAGMA busy_timeout", nil, func(rows *sql.Rows) error { return rows.Scan(&timeout) })
		if err != nil || timeout != 5000 {
			t.Errorf("the writer's timeout is left at %d ms (%v)", timeout, err)
		}
	}
}
