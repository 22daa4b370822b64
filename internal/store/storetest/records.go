package storetest

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"

	"duan/internal/store"
)

var recordChecks = []check{
	{"PutIsCompareAndSwap", putIsCompareAndSwap},
	{"OneOfRacingPutsWins", oneOfRacingPutsWins},
	{"ModifyLosesNoChange", modifyLosesNoChange},
	{"ModifyCanWriteNothing", modifyCanWriteNothing},
	{"AddKeepsWhatIsThere", addKeepsWhatIsThere},
	{"GetRecordsAnswersEachNameInTurn", getRecordsAnswersInTurn},
	{"GetRecordsTakesManyNames", getRecordsTakesManyNames},
	{"DeleteRemovesOnlyTheNamed", deleteRemovesOnlyTheNamed},
	{"NamesComeInTheOrderOfBytes", namesComeInOrder},
	{"BodiesAndNamesOfAnySizeFit", bodiesAndNamesFit},
	{"ManyAreAddedReadAndDeleted", manyRecords},
}

// newKind keeps a check's records apart. Stores attach no meaning to a kind.
func newKind() store.Kind { return store.Kind("kind" + strconv.FormatInt(serial.Add(1), 10)) }

func record(kind store.Kind, name string, version int64, body string) store.Record {
	return store.Record{Kind: kind, Name: name, Version: version, Body: []byte(body)}
}

func sameRecord(a, b store.Record) bool {
	return a.Kind == b.Kind && a.Name == b.Name && a.Version == b.Version && bytes.Equal(a.Body, b.Body)
}

func describe(records ...store.Record) []string {
	var lines []string
	for _, r := range records {
		lines = append(lines, fmt.Sprintf("%s/%.40q v%d %.40q", r.Kind, r.Name, r.Version, r.Body))
	}
	return lines
}

func (t fixture) wantRecord(want store.Record) {
	t.Helper()
	got, err := t.store.GetRecord(t.Context(), want.Kind, want.Name)
	if err != nil || !sameRecord(got, want) {
		t.Fatalf("GetRecord = %s, %v; want %s", describe(got), err, describe(want))
	}
}

// wantRecords follows q from page to page.
func (t fixture) wantRecords(q store.RecordQuery, want ...store.Record) {
	t.Helper()
	got := pageThrough(t, q.Limit, func(last store.Record) ([]store.Record, error) {
		if last.Name != "" {
			q.After = last.Name
		}
		return t.store.ListRecords(t.Context(), q)
	})
	if !slices.EqualFunc(got, want, sameRecord) {
		t.Fatalf("ListRecords(%+v):\n got %s\nwant %s", q, describe(got...), describe(want...))
	}
}

func putIsCompareAndSwap(t fixture) {
	kind := newKind()
	put := func(version int64, body string) error {
		return t.store.PutRecord(t.Context(), record(kind, "r", version, body))
	}
	t.wantError("replacing an absent record", put(1, "lost"), store.ErrConflict)
	t.must(put(0, "first"))
	t.wantError("creating it again", put(0, "lost"), store.ErrConflict)
	t.wantError("replacing a later version", put(2, "lost"), store.ErrConflict)
	t.wantRecord(record(kind, "r", 1, "first"))
	t.must(put(1, "second"))
	t.wantError("replacing an earlier version", put(1, "lost"), store.ErrConflict)
	t.must(put(2, "second"))
	t.wantRecord(record(kind, "r", 3, "second"))
}

func oneOfRacingPutsWins(t fixture) {
	kind := newKind()
	for version := range int64(2) {
		winners := make(chan string, racers)
		t.race(func(i int) error {
			err := t.store.PutRecord(t.Context(), record(kind, "r", version, strconv.Itoa(i)))
			if err == nil {
				winners <- strconv.Itoa(i)
			} else if !errors.Is(err, store.ErrConflict) {
				return err
			}
			return nil
		})
		if len(winners) != 1 {
			t.Fatalf("%d puts replaced version %d, want 1", len(winners), version)
		}
		t.wantRecord(record(kind, "r", version+1, <-winners))
	}
}

func modifyLosesNoChange(t fixture) {
	kind := store.KindNode // Modify writes only the kinds that a copy would keep.
	t.race(func(int) error {
		_, err := store.Modify(t.Context(), t.store, kind, "n", func(n *int) error { *n++; return nil })
		return err
	})
	if n, err := store.Load[int](t.Context(), t.store, kind, "n"); err != nil || n != racers {
		t.Errorf("Load = %d, %v; want %d", n, err, racers)
	}
}

func modifyCanWriteNothing(t fixture) {
	kind, refusal := newKind(), errors.New("refused")
	t.must(t.store.PutRecord(t.Context(), record(kind, "n", 0, "5")))
	n, err := store.Modify(t.Context(), t.store, kind, "n", func(*int) error { return store.ErrUnchanged })
	if err != nil || n != 5 {
		t.Errorf("Modify with no change = %d, %v; want 5", n, err)
	}
	_, err = store.Modify(t.Context(), t.store, kind, "n", func(n *int) error { *n++; return refusal })
	t.wantError("Modify with a failing change", err, refusal)
	t.wantRecord(record(kind, "n", 1, "5"))
}

func addKeepsWhatIsThere(t fixture) {
	kind, other := newKind(), newKind()
	t.must(t.store.PutRecord(t.Context(), record(kind, "b", 0, "old")))
	t.race(func(int) error {
		return t.store.AddRecords(t.Context(), []store.Record{
			record(kind, "a", 0, "new"), record(kind, "b", 0, "new"), record(kind, "c", 9, "new"), record(other, "b", 0, "new"),
		})
	})
	t.wantRecords(store.RecordQuery{Kind: kind, Limit: 10},
		record(kind, "a", 1, "new"), record(kind, "b", 1, "old"), record(kind, "c", 1, "new"))
	t.wantRecord(record(other, "b", 1, "new"))
}

func (t fixture) wantNamed(kind store.Kind, names []string, want ...store.Record) {
	t.Helper()
	got, err := t.store.GetRecords(t.Context(), kind, names)
	if err != nil || !slices.EqualFunc(got, want, sameRecord) {
		t.Fatalf("GetRecords of %d names: %v\n got %.2000s\nwant %.2000s", len(names), err, fmt.Sprint(describe(got...)), fmt.Sprint(describe(want...)))
	}
}

func getRecordsAnswersInTurn(t fixture) {
	kind, absent := newKind(), store.Record{}
	a, b := record(kind, "a", 1, "first"), record(kind, "b", 2, "changed")
	t.must(t.store.AddRecords(t.Context(), []store.Record{a, record(kind, "b", 1, "old"), record(newKind(), "c", 1, "other")}))
	t.must(t.store.PutRecord(t.Context(), record(kind, "b", 1, "changed")))
	t.wantNamed(kind, nil)
	t.wantNamed(kind, []string{"b", "c", "a", "A", "a ", "b"}, b, absent, a, absent, absent, b)
	t.must(t.store.DeleteRecords(t.Context(), kind, "a"))
	t.wantNamed(kind, []string{"a", "b"}, absent, b)
}

func getRecordsTakesManyNames(t fixture) {
	kind, names := newKind(), slices.Clone(lookalikeText)
	for i := range 2500 {
		names = append(names, "n"+strconv.Itoa(i))
	}
	var stored []store.Record
	want := make([]store.Record, len(names))
	for i := 0; i < len(names); i += 2 {
		want[i] = record(kind, names[i], 1, names[i])
		stored = append(stored, want[i])
	}
	t.must(t.store.AddRecords(t.Context(), stored))
	t.wantNamed(kind, names, want...)
}

func deleteRemovesOnlyTheNamed(t fixture) {
	kind := newKind()
	kept := []store.Record{record(kind, "A", 1, "x"), record(kind, "a ", 1, "x"), record(newKind(), "a", 1, "x")}
	t.must(t.store.AddRecords(t.Context(), append(kept, record(kind, "a", 1, "x"), record(kind, "b", 1, "x"))))
	t.must(t.store.DeleteRecords(t.Context(), kind))
	t.must(t.store.DeleteRecords(t.Context(), kind, "a", "absent", "b"))
	t.wantRecords(store.RecordQuery{Kind: kind, Limit: 10}, kept[:2]...)
	t.wantRecord(kept[2])

	t.wantError("replacing a deleted record", t.store.PutRecord(t.Context(), record(kind, "a", 1, "y")), store.ErrConflict)
	t.must(t.store.PutRecord(t.Context(), record(kind, "a", 0, "y")))
	t.wantRecord(record(kind, "a", 1, "y"))
}

func namesComeInOrder(t fixture) {
	kind := newKind()
	var want []store.Record
	for _, name := range slices.Sorted(slices.Values(lookalikeText)) {
		want = append(want, record(kind, name, 1, name))
	}
	backwards := slices.Clone(want)
	slices.Reverse(backwards)
	t.must(t.store.AddRecords(t.Context(), backwards))
	t.must(t.store.AddRecords(t.Context(), []store.Record{record(kind+"x", "abc", 1, ""), record(kind[:4], "abc", 1, "")}))
	for _, r := range want {
		t.wantRecord(r)
	}
	for _, limit := range []int{1, 7, 1000} {
		t.wantRecords(store.RecordQuery{Kind: kind, Limit: limit}, want...)
		t.wantRecords(store.RecordQuery{Kind: kind, Limit: limit, Reverse: true}, backwards...)
	}
	t.wantRecords(store.RecordQuery{Kind: kind, Limit: 5, After: "\uFFFE"}, want[len(want)-2:]...)
}

func bodiesAndNamesFit(t fixture) {
	kind, name, largest := newKind(), noise(511), make([]byte, 8<<20)
	_, err := rand.NewChaCha8([32]byte{}).Read(largest)
	t.must(err)
	records := []store.Record{
		{Kind: kind, Name: name + "a", Body: largest},
		{Kind: kind, Name: name + "b", Body: []byte("\x00\xff ")},
		{Kind: kind, Name: "n"},
	}
	for _, r := range records {
		t.must(t.store.PutRecord(t.Context(), r))
		r.Version = 1
		t.wantRecord(r)
	}
	t.must(t.store.AddRecords(t.Context(), []store.Record{{Kind: kind, Name: "added"}}))
	t.wantRecord(record(kind, "added", 1, ""))
}

// There are more records here than Each reads in one page.
func manyRecords(t fixture) {
	kind := newKind()
	var records []store.Record
	var names, seen []string
	for i := range 5001 {
		r := record(kind, fmt.Sprintf("%04d", i), 0, strconv.Itoa(i))
		records, names = append(records, r), append(names, r.Name)
	}
	t.must(t.store.AddRecords(t.Context(), records))
	t.must(store.Each(t.Context(), t.store, kind, func(name string, body int) {
		if name == fmt.Sprintf("%04d", body) {
			seen = append(seen, name)
		}
	}))
	if !slices.Equal(seen, names) {
		t.Fatalf("Each saw %d records with the right body, want %d in order", len(seen), len(names))
	}
	t.must(t.store.DeleteRecords(t.Context(), kind, names...))
	t.wantRecords(store.RecordQuery{Kind: kind, Limit: 10})
}
