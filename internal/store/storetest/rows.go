package storetest

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

var (
	serial atomic.Int64
	epoch  = time.Date(2026, 3, 1, 12, 0, 0, 0, time.UTC)
)

// newRow returns a plain row that shares nothing with any other but its owner.
func newRow() *store.Row {
	n := serial.Add(1)
	code := "c" + strconv.FormatInt(n, 10)
	return &store.Row{
		ID: store.ID("\x02" + code),
		Link: link.Link{
			Ref:       link.Ref{Code: code},
			LongURL:   "https://example.com/" + code,
			Owner:     1,
			CreatedAt: epoch.Add(time.Duration(n) * time.Microsecond),
		},
	}
}

// indexedRow returns a row that is in every index.
func indexedRow() *store.Row {
	r := newRow()
	r.Fold, r.Token, r.Digest = "/"+r.Code, newToken(), newDigest()
	r.Channel, r.Tags = "channel-"+r.Code, []string{"tag-" + r.Code}
	return r
}

func newToken() store.Token {
	sum := sha256.Sum256(strconv.AppendInt(nil, serial.Add(1), 10))
	return store.Token(sum[:16])
}

func newDigest() store.Digest {
	return store.Digest{Destination: serial.Add(1), Request: -serial.Add(1)}
}

// noise returns n bytes of hex that no engine can compress to fit an index.
func noise(n int) string {
	var text strings.Builder
	for text.Len() < n {
		fmt.Fprintf(&text, "%x", newToken())
	}
	return text.String()[:n]
}

func clone(r *store.Row) *store.Row {
	c := *r
	c.Tags = slices.Clone(r.Tags)
	return &c
}

// uniqueKeys are the four ways in which a row can clash with its holder.
var uniqueKeys = []struct {
	name string
	copy func(to, holder *store.Row)
}{
	{"ID", func(to, holder *store.Row) { to.ID, to.Ref = holder.ID, holder.Ref }},
	{"Fold", func(to, holder *store.Row) { to.Fold = holder.Fold }},
	{"Token", func(to, holder *store.Row) { to.Token = holder.Token }},
	{"Digest", func(to, holder *store.Row) { to.Digest = holder.Digest }},
}

func (t fixture) tryInsert(rows ...*store.Row) []bool {
	t.Helper()
	stored, err := t.store.Insert(t.Context(), rows)
	t.must(err)
	if len(stored) != len(rows) {
		t.Fatalf("Insert gave %d answers for %d rows", len(stored), len(rows))
	}
	return stored
}

func (t fixture) insert(rows ...*store.Row) {
	t.Helper()
	if at := slices.Index(t.tryInsert(rows...), false); at >= 0 {
		t.Fatalf("row %d (%.60q) was refused", at, rows[at].ID)
	}
}

func (t fixture) get(id store.ID) *store.Row {
	t.Helper()
	row, err := t.store.Get(t.Context(), id)
	if err != nil {
		t.Fatalf("Get(%.60q): %v", id, err)
	}
	return row
}

func (t fixture) byDigests(digests ...store.Digest) []*store.Row {
	t.Helper()
	rows, err := t.store.ByDigests(t.Context(), digests)
	t.must(err)
	return rows
}

func (t fixture) byTokens(tokens ...store.Token) []*store.Row {
	t.Helper()
	rows, err := t.store.ByTokens(t.Context(), tokens)
	t.must(err)
	return rows
}

// list follows q from page to page.
func (t fixture) list(q store.Query) []*store.Row {
	t.Helper()
	if q.Limit == 0 {
		q.Limit = 100
	}
	return pageThrough(t, q.Limit, func(last *store.Row) ([]*store.Row, error) {
		if last != nil {
			q.After = last.Position()
		}
		return t.store.List(t.Context(), q)
	})
}

// wantRows compares rows that were read with those that were written. Reads
// leave the token empty, and a nil row stands for no link.
func (t fixture) wantRows(what string, got []*store.Row, want ...*store.Row) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("%s gave %d rows, want %d", what, len(got), len(want))
	}
	for i, w := range want {
		if w != nil {
			w = clone(w)
			w.Token = ""
		}
		if !reflect.DeepEqual(got[i], w) {
			t.Fatalf("%s, row %d:\n got %.900s\nwant %.900s", what, i, fmt.Sprintf("%#v", got[i]), fmt.Sprintf("%#v", w))
		}
	}
}

// wantStored checks that each of the row's unique keys leads to it.
func (t fixture) wantStored(row *store.Row) {
	t.Helper()
	t.wantRows("Get", []*store.Row{t.get(row.ID)}, row)
	if row.Fold != "" {
		got, err := t.store.ByFold(t.Context(), row.Fold)
		if err != nil {
			t.Fatalf("ByFold(%.60q): %v", row.Fold, err)
		}
		t.wantRows("ByFold", []*store.Row{got}, row)
	}
	if row.Token != "" {
		t.wantRows("ByTokens", t.byTokens(row.Token), row)
	}
	if row.Digest.Request != 0 {
		t.wantRows("ByDigests", t.byDigests(row.Digest), row)
	}
}

// wantNoTrace checks that a refused indexedRow is in no index, and that the keys
// it does not share with holder are still free.
func (t fixture) wantNoTrace(refused, holder *store.Row) {
	t.Helper()
	t.wantRows("List by tag", t.list(store.Query{Tag: refused.Tags[0]}))
	t.wantRows("List by channel", t.list(store.Query{Channel: refused.Channel}))
	heir := indexedRow()
	if refused.ID != holder.ID {
		_, err := t.store.Get(t.Context(), refused.ID)
		t.wantError("Get of a refused row", err, store.ErrNotFound)
		heir.ID, heir.Ref = refused.ID, refused.Ref
	}
	if refused.Fold != holder.Fold {
		heir.Fold = refused.Fold
	}
	if refused.Token != holder.Token {
		heir.Token = refused.Token
	}
	if refused.Digest != holder.Digest {
		heir.Digest = refused.Digest
	}
	t.insert(heir)
	t.wantStored(heir)
}

// wantOneStored checks the outcome of inserting indexedRows that all clash.
func (t fixture) wantOneStored(rows []*store.Row, stored []bool) {
	t.Helper()
	winner := slices.Index(stored, true)
	if winner < 0 || slices.Contains(stored[winner+1:], true) {
		t.Fatalf("stored = %v, want exactly one", stored)
	}
	t.wantStored(rows[winner])
	for i, row := range rows {
		if i != winner {
			t.wantNoTrace(row, rows[winner])
		}
	}
}

func (t fixture) wantError(what string, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("%s: got error %v, want %v", what, err, want)
	}
}
