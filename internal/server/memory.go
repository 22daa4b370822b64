package server

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"

	"duan/internal/service/links"
)

const (
	// gcPercent lets a small heap grow far between collections, which would
	// otherwise come many times a second.
	gcPercent = 300
	// slack is Go's room beyond the cache and the filters. SQLite's page caches
	// and the program itself take some 130 MB more.
	slack = 15e6
	// minGarbage is the least that the heap may grow between two collections.
	minGarbage = 40e6
)

// cacheShares divides --cache-size between visited links and requests remembered
// for reuse. Two fifths are left to the collector, which needs room in proportion
// to what it has to scan.
func (s *Settings) cacheShares() (visited, requests uint64) {
	entries := uint64(s.CacheSize) / 5 * 3
	requests = entries / 16
	if s.Reuse == links.ReuseRecent {
		requests = entries / 2
	}
	return entries - requests, requests
}

// paceCollector keeps Go's memory near --cache-size plus the filters, unless the
// operator has set GOGC or GOMEMLIMIT.
func paceCollector(b base) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(gcPercent)
	b.every(time.Second, "pacing the collector", func(context.Context) error {
		use := readHeapUse()
		if b.sqlite != nil {
			use.filters = b.sqlite.Size()
		}
		debug.SetMemoryLimit(use.limit(int64(b.settings.CacheSize)))
		return nil
	})
}

// heapUse is what counts against Go's memory limit after a collection, in bytes.
type heapUse struct {
	// live includes the filters.
	live, filters int64
	// overhead is stacks, the runtime's own tables, and gaps between objects.
	overhead int64
}

func readHeapUse() heapUse {
	samples := []metrics.Sample{
		{Name: "/gc/heap/live:bytes"},
		{Name: "/memory/classes/total:bytes"},
		{Name: "/memory/classes/heap/objects:bytes"},
		{Name: "/memory/classes/heap/free:bytes"},
		{Name: "/memory/classes/heap/released:bytes"},
	}
	metrics.Read(samples)
	value := func(i int) int64 { return int64(samples[i].Value.Uint64()) }
	return heapUse{live: value(0), overhead: value(1) - value(2) - value(3) - value(4)}
}

// limit is the budget, unless that leaves too little room for garbage, as with a
// great many bans or connections. Collecting ever more often would then free
// nothing, and take half of the processor. The filters hold no pointers, so they
// need no such room.
func (u heapUse) limit(cacheSize int64) int64 {
	garbage := max((u.live-u.filters)/4, minGarbage)
	return max(cacheSize+u.filters+slack, u.live+u.overhead+garbage)
}
