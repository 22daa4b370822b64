package server

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"duan/internal/shorten"
)

const (
	// gcPercent lets a small heap grow far between collections, which would
	// otherwise come many times a second.
	gcPercent = 300
	// slack is the Go heap's room beyond the cache and the filters. SQLite's page
	// caches and the program itself take some 130 MB more, outside the heap.
	slack = 15e6
	// minGarbage is the least that the heap may grow between two collections.
	minGarbage = 35e6
)

// cacheShares divides --cache-size between visited links and requests remembered
// for reuse. A fifth is left for the garbage that replacing entries makes.
func (n *node) cacheShares() (links, requests uint64) {
	entries := uint64(n.settings.CacheSize) / 5 * 4
	requests = entries / 16
	if n.settings.Reuse == shorten.ReuseRecent {
		requests = entries / 2
	}
	return entries - requests, requests
}

// paceCollector keeps the heap near --cache-size plus the filters, unless the
// operator has set GOGC or GOMEMLIMIT. If more than that is in use, as with a
// great many bans or connections, the limit follows it, since collecting ever
// more often would free nothing.
func (n *node) paceCollector(context.Context) error {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return nil
	}
	debug.SetGCPercent(gcPercent)
	inUse := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/memory/classes/heap/stacks:bytes"}}
	n.every(time.Second, "pacing the collector", func(context.Context) error {
		var filters int64
		if n.filters != nil {
			filters = n.filters.Size()
		}
		metrics.Read(inUse)
		// The filters hold no pointers, so they make a collection no dearer.
		live := int64(inUse[0].Value.Uint64()+inUse[1].Value.Uint64()) - filters
		debug.SetMemoryLimit(filters + max(int64(n.settings.CacheSize)+slack, live+max(live/6, minGarbage)))
		return nil
	})
	return nil
}
