package codes

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// defaults returns the options of a server that has no settings.
func defaults(kind Kind) Options {
	return Options{Codes: kind, CodeLength: 7, CodeOrder: Scrambled, CodeAlphabet: "base62", Hash: "murmur3", SegmentSize: 10_000, PoolSize: 3000}
}

// plain returns options under which a code shows its number.
func plain(kind Kind) Options {
	o := defaults(kind)
	o.CodeLength, o.CodeOrder, o.PoolSize = 1, Plain, 0
	return o
}

func openStore(t testing.TB) store.Store {
	t.Helper()
	s, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { must(t, s.Close()) })
	return s
}

// node is a generator as a server holds it. One that is never stopped has crashed.
type node struct {
	Generator
	t    testing.TB
	stop func()
}

func startWith(t testing.TB, o Options, parts Parts) node {
	t.Helper()
	g, err := New(o, parts)
	must(t, err)
	stop := sync.OnceFunc(func() { must(t, g.Close(context.WithoutCancel(t.Context()))) })
	t.Cleanup(stop)
	return node{Generator: g, t: t, stop: stop}
}

func start(t testing.TB, o Options, records store.Records) node {
	t.Helper()
	leaser, err := NewStoreLeaser(t.Context(), records, o.OwnStripe())
	must(t, err)
	return startWith(t, o, Parts{Secret: Secret{1}, Records: records, Leaser: leaser, Now: time.Now})
}

func (n node) code(want Want) string {
	n.t.Helper()
	code, err := n.Next(n.t.Context(), want)
	must(n.t, err)
	return code
}

func (n node) take(count int) []string {
	n.t.Helper()
	codes := make([]string, count)
	for i := range codes {
		codes[i] = n.code(Want{})
	}
	return codes
}

func (n node) wantNext(want ...string) {
	n.t.Helper()
	if got := n.take(len(want)); !slices.Equal(got, want) {
		n.t.Errorf("the next codes are %q, want %q", got, want)
	}
}

// maxTries is how many codes a create tries before it gives up.
const maxTries = 100

// findFree asks for codes as a create does, until one is not taken.
func (n node) findFree(taken func(code string) bool) string {
	n.t.Helper()
	var want Want
	for ; want.Clashes < maxTries; want.Clashes++ {
		if want.Taken = n.code(want); !taken(want.Taken) {
			return want.Taken
		}
	}
	n.t.Fatalf("%d tries found no free code; the last was %s", maxTries, want.Taken)
	return ""
}

// numberOf reads a plain base62 code.
func numberOf(code string) (n uint64) {
	for _, r := range code {
		n = n*62 + uint64(strings.IndexRune(Base62, r))
	}
	return n
}

func wantDistinct(t testing.TB, codes []string) {
	t.Helper()
	seen := make(map[string]bool, len(codes))
	for _, code := range codes {
		if seen[code] {
			t.Fatalf("%s was given out twice", code)
		}
		seen[code] = true
	}
}

var errAway = errors.New("the store is away")

// distantLeaser is a counter that takes time to answer, and can be away.
type distantLeaser struct {
	delay time.Duration

	mu   sync.Mutex
	next uint64
	away bool
}

func (l *distantLeaser) setAway(away bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.away = away
}

func (l *distantLeaser) Lease(_ context.Context, count, floor uint64) (uint64, error) {
	time.Sleep(l.delay)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.away {
		return 0, errAway
	}
	first := max(l.next, floor)
	l.next = first + count
	return first, nil
}

func (*distantLeaser) Return(context.Context, uint64, uint64) error { return nil }
