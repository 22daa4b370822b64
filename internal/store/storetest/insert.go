package storetest

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

var insertChecks = []check{
	{"EveryFieldComesBack", everyFieldComesBack},
	{"LargestRowsFit", largestRowsFit},
	{"KeysAreComparedAsBytes", keysAreComparedAsBytes},
	{"OnlyWholeDigestsClash", onlyWholeDigestsClash},
	{"RefusedRowLeavesNothingAndFailsAlone", refusedRowLeavesNothing},
	{"OneOfAClashingBatchIsStored", oneOfAClashingBatchIsStored},
	{"RefusedRowBlocksNoLaterRow", refusedRowBlocksNoLaterRow},
	{"OneOfRacingRowsIsStored", oneOfRacingRowsIsStored},
	{"RepeatIsReportedAsStored", repeatIsReportedAsStored},
	{"RacingRepeatsAreAllStored", racingRepeatsAreAllStored},
	{"AnotherAttemptIsNoRepeat", anotherAttemptIsNoRepeat},
	{"LargeBatchesAnswerInTurn", largeBatchesAnswerInTurn},
	{"GetManyAnswersInTurn", getManyAnswersInTurn},
	{"CallerOwnsTheRows", callerOwnsTheRows},
}

func everyOption() link.Options {
	return link.Options{
		Title: "短 \"quoted\" <b> \U0001F600 ", Tags: []string{"z", "a", "标签"}, Redirect: 307, ForwardQuery: true,
		ExpiresAt: epoch.AddDate(100, 0, 0), MaxVisits: math.MaxInt64, VisitRate: link.Rate{Count: 5, Per: time.Hour},
		PasswordHash: "$argon2id$hash", Alias: true, Disabled: true, Deleted: true, ImportedClicks: 1 << 53,
		Editable: true, Routing: &link.Routing{
			Rules: link.Rules{{Name: "甲", LongURL: "https://example.com/a?b&c", Until: epoch, Percent: new(33.3)}},
			// With it, the options are as large as they can be.
			FallbackURL: "https://example.com/" + strings.Repeat("f", link.MaxSettings),
			StartsAt:    epoch, OpenInBrowser: true, Card: link.Card{Title: "卡"},
		},
	}
}

func everyFieldComesBack(t fixture) {
	full := indexedRow()
	full.Ref, full.ID = link.Ref{Domain: "go.example", Code: "文档/\U0001F600"}, "go.example\x02文档/\U0001F600"
	full.Options, full.Channel, full.Owner, full.Used = everyOption(), "微信 \U0001F600", math.MaxInt64, 1<<40
	full.Digest = store.Digest{Destination: math.MinInt64, Request: math.MaxInt64}
	full.CreatedAt = time.Date(2090, 1, 2, 3, 4, 5, 999_999_000, time.UTC)
	plain := newRow()
	t.insert(full, plain)
	t.wantStored(full)
	t.wantStored(plain)
}

// The two rows differ only in their last bytes, which a prefix index would miss.
func largestRowsFit(t fixture) {
	domain, code, fold := noise(253), noise(254), noise(1023)
	var rows []*store.Row
	for _, last := range []string{"a", "b"} {
		r := indexedRow()
		r.Ref = link.Ref{Domain: domain, Code: code + last}
		r.ID = store.ID(domain + "\x02" + code + "xyz" + last)
		r.Fold, r.LongURL = fold+last, "https://example.com/"+noise(32<<10-20)
		r.Title, r.Channel, r.Tags = strings.Repeat("\U0001F600", 500), strings.Repeat("\U0001F600", 63)+last, nil
		for i := range 20 {
			r.Tags = append(r.Tags, strings.Repeat(string(rune(0x1F600+i)), 63)+last)
		}
		rows = append(rows, r)
	}
	t.insert(rows...)
	for _, r := range rows {
		t.wantStored(r)
		t.wantRows("List by channel", t.list(store.Query{Channel: r.Channel}), r)
		t.wantRows("List by tag", t.list(store.Query{Tag: r.Tags[19]}), r)
	}
}

func keysAreComparedAsBytes(t fixture) {
	var rows []*store.Row
	for _, key := range lookalikeBytes {
		for _, prefix := range []store.ID{"\x01", "\x02", "go.example\x01"} {
			r := newRow()
			r.ID, r.Domain = prefix+store.ID(key), prefix.Domain()
			rows = append(rows, r)
		}
		r := newRow()
		r.Token = store.Token(strings.Repeat("#", 16-len(key)) + key)
		rows = append(rows, r)
	}
	for _, text := range lookalikeText {
		r := newRow()
		r.Fold = "/" + text
		rows = append(rows, r)
	}
	t.insert(rows...)
	for _, r := range rows {
		t.wantStored(r)
	}
	_, err := t.store.ByFold(t.Context(), "/aBC")
	t.wantError("ByFold in another case", err, store.ErrNotFound)
	_, err = t.store.Get(t.Context(), "\x02abc   ")
	t.wantError("Get with more spaces", err, store.ErrNotFound)
}

func onlyWholeDigestsClash(t fixture) {
	a, b := newDigest(), newDigest()
	var rows []*store.Row
	for _, digest := range []store.Digest{
		a, {Destination: a.Destination, Request: b.Request}, {Destination: b.Destination, Request: a.Request},
		{Destination: a.Destination}, {Destination: a.Destination}, {}, {},
	} {
		r := newRow()
		r.Digest = digest
		rows = append(rows, r)
	}
	t.insert(rows...)
	for _, r := range rows {
		t.wantStored(r)
	}
	t.wantRows("ByDigests of a pair that nobody holds", t.byDigests(b), nil)
}

func refusedRowLeavesNothing(t fixture) {
	for _, key := range uniqueKeys {
		holder, before, rival, after := indexedRow(), indexedRow(), indexedRow(), indexedRow()
		key.copy(rival, holder)
		t.insert(holder)
		if got := t.tryInsert(before, rival, after); !slices.Equal(got, []bool{true, false, true}) {
			t.Fatalf("with a taken %s in the middle row, stored = %v", key.name, got)
		}
		t.wantNoTrace(rival, holder)
		for _, r := range []*store.Row{holder, before, after} {
			t.wantStored(r)
		}
	}
}

// clashing returns n rows that share one unique key.
func clashing(n int, share func(to, holder *store.Row)) []*store.Row {
	rows := make([]*store.Row, n)
	for i := range rows {
		rows[i] = indexedRow()
		share(rows[i], rows[0])
	}
	return rows
}

func oneOfAClashingBatchIsStored(t fixture) {
	for _, key := range uniqueKeys {
		t.Log("sharing", key.name)
		rows := clashing(3, key.copy)
		t.wantOneStored(rows, t.tryInsert(rows...))
	}
}

func refusedRowBlocksNoLaterRow(t fixture) {
	holder, refused, later := indexedRow(), indexedRow(), indexedRow()
	refused.ID, refused.Ref = holder.ID, holder.Ref
	later.Fold, later.Token, later.Digest = refused.Fold, refused.Token, refused.Digest
	t.insert(holder)
	if got := t.tryInsert(refused, later); !slices.Equal(got, []bool{false, true}) {
		t.Fatalf("stored = %v, want only the second row", got)
	}
	t.wantStored(later)
}

func oneOfRacingRowsIsStored(t fixture) {
	everyButID := func(to, holder *store.Row) {
		to.Fold, to.Token, to.Digest = holder.Fold, holder.Token, holder.Digest
	}
	contests := [][]*store.Row{clashing(racers, everyButID)}
	for _, key := range uniqueKeys {
		contests = append(contests, clashing(racers, key.copy))
	}
	for _, rows := range contests {
		stored := make([]bool, racers)
		t.race(func(i int) error {
			answer, err := t.store.Insert(t.Context(), rows[i:i+1])
			stored[i] = slices.Contains(answer, true)
			return err
		})
		t.wantOneStored(rows, stored)
	}
}

func repeatIsReportedAsStored(t fixture) {
	first, second, fresh := indexedRow(), newRow(), indexedRow()
	t.insert(first, second)
	t.insert(first, fresh, second)
	t.wantStored(first)
	t.wantStored(fresh)
	t.wantRows("List by tag", t.list(store.Query{Tag: first.Tags[0]}), first)

	edited := t.get(first.ID)
	edited.Title = "edited before the repeat"
	t.update(edited)
	t.insert(first)
	t.wantStored(edited)
}

func racingRepeatsAreAllStored(t fixture) {
	rows := []*store.Row{indexedRow(), indexedRow()}
	t.race(func(int) error {
		stored, err := t.store.Insert(t.Context(), rows)
		if err == nil && !slices.Equal(stored, []bool{true, true}) {
			return fmt.Errorf("stored = %v, want both", stored)
		}
		return err
	})
	t.wantStored(rows[0])
	t.wantStored(rows[1])
}

func anotherAttemptIsNoRepeat(t fixture) {
	row := indexedRow()
	t.insert(row)
	later, theirs, elsewhere := clone(row), clone(row), clone(row)
	later.CreatedAt = row.CreatedAt.Add(time.Microsecond)
	theirs.Owner++
	elsewhere.LongURL = strings.ToUpper(row.LongURL)
	for i, other := range []*store.Row{later, theirs, elsewhere} {
		if t.tryInsert(other)[0] {
			t.Errorf("attempt %d was taken for a repeat", i)
		}
		t.wantStored(row)
	}
}

func largeBatchesAnswerInTurn(t fixture) {
	rows := make([]*store.Row, 2500)
	for i := range rows {
		rows[i] = indexedRow()
	}
	t.insert(rows...)
	slices.Reverse(rows)
	digests, tokens, want := []store.Digest{newDigest()}, []store.Token{newToken()}, []*store.Row{nil}
	for _, r := range append(rows, rows[0]) {
		digests, tokens, want = append(digests, r.Digest), append(tokens, r.Token), append(want, r)
	}
	t.wantRows("ByDigests", t.byDigests(digests...), want...)
	t.wantRows("ByTokens", t.byTokens(tokens...), want...)
}

func callerOwnsTheRows(t fixture) {
	passed := indexedRow()
	passed.Tags = []string{"z", "a"}
	original := clone(passed)
	t.insert(passed)
	if !reflect.DeepEqual(passed, original) {
		t.Fatalf("Insert changed its row to %+v", passed)
	}
	for _, row := range []*store.Row{passed, t.get(original.ID)} {
		row.LongURL, row.Tags[0] = "https://example.com/scribble", "scribble"
		t.wantStored(original)
	}
}

func getManyAnswersInTurn(t fixture) {
	getMany := func(ids ...store.ID) []*store.Row {
		rows, err := t.store.GetMany(t.Context(), ids)
		t.must(err)
		return rows
	}
	t.wantRows("no ids", getMany())
	first, second, absent := indexedRow(), newRow(), newRow()
	t.insert(first, second)
	t.wantRows("absent and repeated ids", getMany(second.ID, absent.ID, first.ID, second.ID), second, nil, first, second)

	many := make([]*store.Row, 300)
	for i := range many {
		many[i] = newRow()
	}
	t.insert(many...)
	slices.Reverse(many)
	t.wantRows("many ids", getMany(store.IDs(many)...), many...)
}
