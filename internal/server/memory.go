package server

import (
	"context"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// gcPercent lets a small heap grow far between collections, which would
	// otherwise come many times a second.
	gcPercent = 300
	// slack is the Go heap's room beyond the cache and the filters.
	slack = 70 << 20
)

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
		budget := int64(n.settings.CacheSize) + slack
		if n.filters != nil {
			budget += n.filters.Size()
		}
		metrics.Read(inUse)
		live := int64(inUse[0].Value.Uint64() + inUse[1].Value.Uint64())
		debug.SetMemoryLimit(max(budget, live+max(live/6, slack/2)))
		return nil
	})
	return nil
}
