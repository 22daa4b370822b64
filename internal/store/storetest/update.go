package storetest

import (
	"errors"
	"reflect"
	"strconv"
	"sync/atomic"

	"duan/internal/link"
	"duan/internal/store"
)

var updateChecks = []check{
	{"StoresDestinationOptionsAndDigestOnly", updateStoresThreeFields},
	{"StaleVersionChangesNothing", staleVersionChangesNothing},
	{"OneOfRacingUpdatesWins", oneOfRacingUpdatesWins},
	{"DroppedDigestIsFree", droppedDigestIsFree},
	{"DeletedLinkKeepsItsNames", deletedLinkKeepsItsNames},
	{"ListingsFollowEdits", listingsFollowEdits},
	{"BatchStoresAllButTheStale", batchStoresAllButTheStale},
	{"BatchFreesADigestAndKeepsItsDestination", batchFreesADigestAndKeepsItsDestination},
	{"OneOfRacingBatchesWinsEachLink", oneOfRacingBatchesWinsEachLink},
	{"VisitsStopAtTheLimit", visitsStopAtTheLimit},
	{"EditKeepsSpentVisits", editKeepsSpentVisits},
}

// tryUpdate stores one row, and returns store.ErrConflict if the store refuses it.
func (t fixture) tryUpdate(row *store.Row) error {
	old, err := t.store.Get(t.Context(), row.ID)
	if errors.Is(err, store.ErrNotFound) {
		old, err = row, nil
	}
	if err != nil {
		return err
	}
	stored, err := t.store.UpdateMany(t.Context(), []store.Revision{{Old: old, New: row}})
	if err == nil && !stored[0] {
		return store.ErrConflict
	}
	return err
}

// update stores row, and then makes it the row that reads should give.
func (t fixture) update(row *store.Row) {
	t.Helper()
	passed := clone(row)
	t.must(t.tryUpdate(passed))
	if !reflect.DeepEqual(passed, row) {
		t.Fatalf("Update changed its row to %+v", passed)
	}
	row.Version++
}

func updateStoresThreeFields(t fixture) {
	want := indexedRow()
	t.insert(want)
	want.LongURL, want.Options = "https://example.org/moved", everyOption()
	want.Digest = store.Digest{Destination: serial.Add(1)}

	sent := clone(want)
	sent.Owner, sent.Channel, sent.Used = 99, "ignored", 7
	t.update(sent)
	want.Version = 1
	t.wantStored(want)

	want.Options = link.Options{}
	t.update(want)
	t.wantStored(want)
	// MySQL counts only the rows that an update changed.
	t.update(want)
	t.wantStored(want)
}

func staleVersionChangesNothing(t fixture) {
	row := indexedRow()
	t.insert(row)
	t.update(row)
	for _, version := range []int64{0, 2} {
		stale := clone(row)
		stale.Version, stale.Tags, stale.Digest = version, []string{"stale"}, store.Digest{}
		t.wantError("Update", t.tryUpdate(stale), store.ErrConflict)
		t.wantStored(row)
		t.wantRows("List by the new tag", t.list(store.Query{Tag: "stale"}))
		t.wantRows("List by the old tag", t.list(store.Query{Tag: row.Tags[0]}), row)
	}
	absent := newRow()
	t.wantError("Update of no link", t.tryUpdate(absent), store.ErrConflict)
	_, err := t.store.Get(t.Context(), absent.ID)
	t.wantError("Get after that", err, store.ErrNotFound)
}

func oneOfRacingUpdatesWins(t fixture) {
	row := indexedRow()
	t.insert(row)
	winners := make(chan *store.Row, racers)
	t.race(func(i int) error {
		edit := clone(row)
		edit.Title = strconv.Itoa(i)
		err := t.tryUpdate(edit)
		if err == nil {
			winners <- edit
		} else if !errors.Is(err, store.ErrConflict) {
			return err
		}
		return nil
	})
	if len(winners) != 1 {
		t.Fatalf("%d updates won, want 1", len(winners))
	}
	winner := <-winners
	winner.Version = 1
	t.wantStored(winner)
}

func droppedDigestIsFree(t fixture) {
	holder, heir := indexedRow(), indexedRow()
	heir.Digest = holder.Digest
	t.insert(holder)
	holder.Title = "an edit that keeps the digest"
	t.update(holder)
	if t.tryInsert(heir)[0] {
		t.Fatal("an update freed a digest that it kept")
	}

	holder.Digest.Request = 0
	t.update(holder)
	t.wantRows("ByDigests", t.byDigests(heir.Digest), nil)
	t.insert(heir)
	t.update(holder)
	t.wantStored(heir)
	t.wantRows("List by destination", t.list(store.Query{Destination: heir.Digest.Destination}), heir, holder)
}

func deletedLinkKeepsItsNames(t fixture) {
	row := indexedRow()
	t.insert(row)
	row.Deleted, row.Digest = true, store.Digest{}
	t.update(row)
	sameID, sameFold := newRow(), newRow()
	sameID.ID, sameFold.Fold = row.ID, row.Fold
	if stored := t.tryInsert(sameID, sameFold); stored[0] || stored[1] {
		t.Fatalf("taking a deleted link's id and fold: stored = %v", stored)
	}
	t.wantStored(row)
}

func listingsFollowEdits(t fixture) {
	row := indexedRow()
	row.Tags = []string{"dropped", "kept"}
	old := row.Digest.Destination
	t.insert(row)
	row.Tags, row.Digest = []string{"kept", "added"}, store.Digest{Destination: serial.Add(1)}
	t.update(row)
	t.wantRows("List by a dropped tag", t.list(store.Query{Tag: "dropped"}))
	t.wantRows("List by a kept tag", t.list(store.Query{Tag: "kept"}), row)
	t.wantRows("List by an added tag", t.list(store.Query{Tag: "added"}), row)
	t.wantRows("List by the old destination", t.list(store.Query{Destination: old}))
	t.wantRows("List by the new destination", t.list(store.Query{Destination: row.Digest.Destination}), row)

	old = row.Digest.Destination
	row.Tags, row.Digest = nil, store.Digest{}
	t.update(row)
	t.wantRows("List by a tag after the last is dropped", t.list(store.Query{Tag: "kept"}))
	t.wantRows("List by a dropped destination", t.list(store.Query{Destination: old}))
}

func visitsStopAtTheLimit(t fixture) {
	const limit = 2*racers + 1
	row := newRow()
	t.insert(row)
	var granted atomic.Int64
	t.race(func(int) error {
		for range 4 {
			ok, err := t.store.UseVisit(t.Context(), row.ID, limit)
			if err != nil {
				return err
			}
			if ok {
				granted.Add(1)
			}
		}
		return nil
	})
	if granted.Load() != limit {
		t.Errorf("%d visits were granted, want %d", granted.Load(), limit)
	}
	row.Used = limit
	t.wantStored(row)
	t.wantVisit(row.ID, limit+1, true)
	t.wantVisit(row.ID, 1, false)
	t.wantVisit(newRow().ID, 1, false)
}

func editKeepsSpentVisits(t fixture) {
	row := newRow()
	t.insert(row)
	t.wantVisit(row.ID, 5, true)
	row.Title = "read before the visit"
	t.update(row)
	row.Used = 1
	t.wantStored(row)
}

func (t fixture) wantVisit(id store.ID, limit int64, want bool) {
	t.Helper()
	got, err := t.store.UseVisit(t.Context(), id, limit)
	t.must(err)
	if got != want {
		t.Fatalf("UseVisit(%q, %d) = %v, want %v", id, limit, got, want)
	}
}
