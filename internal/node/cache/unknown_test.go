//go:build !race

// The race detector would make a million visits slow, and they share nothing.

package cache

import (
	"context"
	"errors"
	"runtime"
	"testing"

	"duan/internal/link"
	"duan/internal/store"
)

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestAMillionUnknownCodesSpareTheStoreTheMemoryAndTheHotLinks(t *testing.T) {
	// Filters err most when a layer is full.
	const links, hot, visits = firstLayer * (1 + layerGrowth), 500, 1_000_000
	s := openStore(t)
	insert(t, s, 0, links)
	f := builtFilter(t, s, 256<<20)
	c := NewLinks(1<<20, func(ctx context.Context, ref link.Ref) (*store.Row, error) { return f.Get(ctx, idOf(ref)) })
	defer c.Close()
	for n := range hot {
		_, err := c.Get(t.Context(), refOf(n))
		must(t, err)
	}

	heap, lookups := liveHeap(), s.lookups.Load()
	for n := links; n < links+visits; n++ {
		// A visit looks for the code, and then for an alias in another case.
		_, errCode := c.Get(t.Context(), refOf(n))
		_, errFold := f.ByFold(t.Context(), store.FoldOf(refOf(n)))
		if !errors.Is(errCode, store.ErrNotFound) || !errors.Is(errFold, store.ErrNotFound) {
			t.Fatalf("%v gave %v and %v", refOf(n), errCode, errFold)
		}
	}
	grown, reached := liveHeap()-heap, s.lookups.Load()-lookups
	if t.Logf("%d look-ups reached the store, and the heap grew by %d bytes", reached, grown); reached > visits/100 || grown > 1<<20 {
		t.Error("want at most 1% of the visits, and 1 MiB")
	}
	for n := range hot {
		if c.Peek(refOf(n)) == nil {
			t.Fatalf("hot link %d has left the cache", n)
		}
	}
}
