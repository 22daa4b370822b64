package storetest

import (
	"slices"
	"strconv"
	"sync/atomic"

	"duan/internal/link"
	"duan/internal/store"
)

// updateMany stores the revisions, and makes each new row that is stored the one
// that reads should give.
func (t fixture) updateMany(revisions ...store.Revision) []bool {
	t.Helper()
	stored, err := t.store.UpdateMany(t.Context(), revisions)
	t.must(err)
	for i, r := range revisions {
		if stored[i] {
			r.New.Version++
		}
	}
	return stored
}

func batchStoresAllButTheStale(t fixture) {
	const count, stale, absent = 150, 70, 71
	var revisions []store.Revision
	var want, retagged []*store.Row
	for i := range count {
		old := indexedRow()
		old.Tags = []string{"batch dropped", "batch kept"}
		revised := clone(old)
		revised.LongURL += "/moved"
		revised.Tags = []string{"batch kept", "batch added"}
		revised.Digest = store.Digest{Destination: serial.Add(1)}
		revisions = append(revisions, store.Revision{Old: old, New: revised})
		if i != absent {
			want = append(want, old)
		}
	}
	t.insert(want...)
	t.update(revisions[stale].Old)
	t.wantVisit(revisions[0].Old.ID, 5, true)

	for i, stored := range t.updateMany(revisions...) {
		if stored != (i != stale && i != absent) {
			t.Fatalf("revision %d: stored = %v", i, stored)
		}
		if stored {
			retagged = append(retagged, revisions[i].New)
		}
	}
	first := revisions[0]
	first.New.Used = 1
	t.wantStored(first.New)
	t.wantStored(revisions[count-1].New)
	t.wantStored(revisions[stale].Old)
	_, err := t.store.Get(t.Context(), revisions[absent].Old.ID)
	t.wantError("Get of the link that was never there", err, store.ErrNotFound)
	t.wantRows("List by a dropped tag", t.list(store.Query{Tag: "batch dropped"}), revisions[stale].Old)
	for tag, want := range map[string]int{"batch added": len(retagged), "batch kept": len(retagged) + 1} {
		rows, err := t.store.List(t.Context(), store.Query{Tag: tag, Limit: count})
		t.must(err)
		if len(rows) != want {
			t.Errorf("%d links have the tag %q, want %d", len(rows), tag, want)
		}
	}
	t.wantRows("List by the old destination", t.list(store.Query{Destination: first.Old.Digest.Destination}))
	t.wantRows("List by the new destination", t.list(store.Query{Destination: first.New.Digest.Destination}), first.New)
}

func batchFreesADigestAndKeepsItsDestination(t fixture) {
	holder, heir := indexedRow(), indexedRow()
	heir.Digest = holder.Digest
	t.insert(holder)
	released := clone(holder)
	released.Options, released.Digest.Request = link.Options{}, 0
	if stored := t.updateMany(store.Revision{Old: holder, New: released}); !slices.Equal(stored, []bool{true}) {
		t.Fatalf("stored = %v", stored)
	}
	t.wantRows("ByDigests", t.byDigests(heir.Digest), nil)
	t.insert(heir)
	t.wantRows("List by destination", t.list(store.Query{Destination: heir.Digest.Destination}), heir, released)
}

func oneOfRacingBatchesWinsEachLink(t fixture) {
	rows := []*store.Row{indexedRow(), indexedRow(), indexedRow()}
	t.insert(rows...)
	var wins atomic.Int64
	t.race(func(racer int) error {
		var revisions []store.Revision
		for _, row := range rows {
			revised := clone(row)
			revised.Title = strconv.Itoa(racer)
			revisions = append(revisions, store.Revision{Old: row, New: revised})
		}
		stored, err := t.store.UpdateMany(t.Context(), revisions)
		for _, won := range stored {
			if won {
				wins.Add(1)
			}
		}
		return err
	})
	if int(wins.Load()) != len(rows) {
		t.Errorf("%d revisions of %d links won", wins.Load(), len(rows))
	}
}
