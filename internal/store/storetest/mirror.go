package storetest

import (
	"reflect"
	"slices"

	"duan/internal/store"
	"duan/internal/store/tally"
)

var mirrorChecks = []check{
	{"SetsVersionsAndSpentVisits", mirrorSetsVersionsAndSpentVisits},
	{"SetsRecordsWithTheirVersions", mirrorSetsRecordsWithTheirVersions},
	{"ReplacesCountsAndAllThatFollows", mirrorReplacesCountsAndAllThatFollows},
}

func mirrorSetsVersionsAndSpentVisits(t fixture) {
	changed, other := newRow(), newRow()
	t.insert(changed, other)
	changed.Version, changed.Used = 7, 1<<33
	t.must(t.store.SetVersions(t.Context(), []*store.Row{changed}))
	t.wantStored(changed)
	t.wantStored(other)
}

func mirrorSetsRecordsWithTheirVersions(t fixture) {
	for _, kind := range []store.Kind{store.KindBan, store.KindClick, store.KindSecret} {
		t.must(t.store.PutRecord(t.Context(), store.Record{Kind: kind, Name: "old", Body: []byte("1")}))
		want := []store.Record{
			{Kind: kind, Name: "new", Version: 3, Body: []byte("\x00\xff")},
			{Kind: kind, Name: "old", Version: 9, Body: []byte("2")},
		}
		t.must(t.store.SetRecords(t.Context(), want))
		got, err := t.store.ListRecords(t.Context(), store.RecordQuery{Kind: kind, Limit: 10})
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("the records are %+v (%v), want %+v", got, err, want)
		}
	}
}

func mirrorReplacesCountsAndAllThatFollows(t fixture) {
	place := store.PartPlace{Owner: 31, Name: "mirrored"}
	once, twice := rowIn(place), rowIn(place)
	t.insertAny(once, twice)
	t.ship(visitsTo(twice, day0, 5, 0)...)
	t.ship(visitsTo(twice, day0+1, 1, 0)...)
	t.ship(visitsTo(once, day0+1, 2, 1)...)
	part := place.Key().Subject()
	outdated := []store.Count{visitsTo(twice, day0+1, 1, 0)[0], visitsTo(once, day0+1, 2, 1)[0], visitsTo(once, day0+1, 3, 1)[1]}
	t.must(t.store.RemoveCounts(t.Context(), outdated))
	current := []store.Count{visitsTo(twice, day0+1, 2, 0)[0], visitsTo(once, day0+1, 4, 1)[0], visitsTo(once, day0+1, 6, 1)[1]}
	t.ship(slices.Clone(current)...)

	t.wantCounts([]store.Subject{part}, always, count(part, day0, 5, 0), current[2])
	t.wantTotals([]store.ID{once.ID, twice.ID}, tally.Total{Clicks: 4, Bots: 1}, tally.Total{Clicks: 7})
	t.wantParts(store.PartQuery{Owner: 31}, store.CampaignPart{PartPlace: place, Links: 2, Clicked: 2, Clicks: 11, Bots: 1, Scanners: 1})
}
