package clicklog

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/click"
	"duan/internal/store/sqlstore"
	"duan/internal/store/tally"
)

func openStore(t *testing.T) store.Store {
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	return db
}

// flaky fails some writes before they are made, and some after.
type flaky struct {
	store.Records
	random *rand.Rand
}

var errCut = errors.New("the connection was cut")

func (f flaky) PutRecord(ctx context.Context, r store.Record) error {
	fate := f.random.IntN(4)
	if fate == 0 {
		return errCut
	}
	if err := f.Records.PutRecord(ctx, r); err != nil || fate > 1 {
		return err
	}
	return errCut
}

func blockAt(second int64) *Block {
	b := &Block{Tag: fmt.Sprint("block", second)}
	b.Add(click.Click{Link: "a", Second: second, Values: tally.Values{tally.Source: "新闻"}})
	b.Add(click.Click{Link: "b", Second: second + maxSpread, Kind: click.Bot})
	return b
}

func firstSeconds(t *testing.T, walk func(visit func(Entry) (bool, error)) error) (seconds []int64) {
	t.Helper()
	err := walk(func(e Entry) (bool, error) {
		clicks, err := ClicksOf(e)
		if clicks[0].Link != "" {
			seconds = append(seconds, clicks[0].Second)
		}
		return true, err
	})
	if err != nil {
		t.Fatal(err)
	}
	return seconds
}

func TestABlockIsStoredOnceThoughNodesRaceAndWritesFail(t *testing.T) {
	db := openStore(t)
	const blocks = 60
	var nodes sync.WaitGroup
	for node := range uint64(3) {
		random := rand.New(rand.NewPCG(1, node))
		log := New(flaky{db, random}, time.Now)
		nodes.Go(func() {
			for _, second := range random.Perm(blocks) {
				err := errCut
				for errors.Is(err, errCut) {
					err = log.Add(t.Context(), blockAt(int64(1+second)), time.Hour)
				}
				if err != nil {
					t.Error(err)
				}
			}
		})
	}
	nodes.Wait()
	log := New(db, time.Now)
	stored := firstSeconds(t, func(visit func(Entry) (bool, error)) error { return log.Walk(t.Context(), 0, visit) })
	slices.Sort(stored)
	if len(stored) != blocks || len(slices.Compact(stored)) != blocks {
		t.Errorf("the blocks are %v", stored)
	}
	within := Seconds{First: 30, Last: 32}
	found := firstSeconds(t, func(visit func(Entry) (bool, error)) error { return log.Backwards(t.Context(), &within, visit) })
	if want := []int64{32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20}; !slices.Equal(found, want) {
		t.Errorf("the index gives %v, want %v", found, want)
	}
}

func TestTrimmingKeepsPositionsAndRemovesTheIndex(t *testing.T) {
	db, now := openStore(t), time.Unix(1000, 0)
	log := New(db, func() time.Time { return now })
	for second := range int64(5) {
		now = now.Add(time.Minute)
		if err := log.Add(t.Context(), blockAt(1+second), time.Hour); err != nil {
			t.Fatal(err)
		}
	}
	if at, err := log.Seek(t.Context(), time.Unix(1120, 0)); at != 4 || err != nil {
		t.Errorf("the block after the second starts at %d (%v), want 4", at, err)
	}
	for _, c := range []struct {
		due     int64
		left    []int64
		records int
	}{{due: 2, left: []int64{3, 4, 5}, records: 3}, {due: 5, records: 1}} {
		if err := log.Trim(t.Context(), func(e Entry) bool { return e.Note.First <= c.due }); err != nil {
			t.Fatal(err)
		}
		left := firstSeconds(t, func(visit func(Entry) (bool, error)) error { return log.Walk(t.Context(), 0, visit) })
		places, _ := db.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindClickPlace, Limit: 10})
		if end, _ := log.End(t.Context()); !slices.Equal(left, c.left) || len(places) != c.records || end != 10 {
			t.Errorf("with %d due, %v and %d places are left, up to %d", c.due, left, len(places), end)
		}
	}
}
