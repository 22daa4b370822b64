package main

import (
	"maps"
	"slices"
)

// sabotages are defects, by name, that show that a check can fail.
var sabotages = map[string]patch{
	// A create is answered just before its commit.
	"durability": {
		pkg: "duan/internal/service/links", file: "committer.go",
		sound: "stored, err := w.commit(context.Background(), rows)",
		with: `stored, err := slices.Repeat([]bool{true}, len(rows)), error(nil)
			time.AfterFunc(100*time.Millisecond, func() { w.commit(context.Background(), rows) })`,
	},
	// A SQL store adds a shipment of clicks again when it is repeated.
	"clicks-twice": {
		pkg: "duan/internal/store/sqlstore", file: "counts_write.go",
		sound: "err != nil || !fresh", with: "_ = fresh; err != nil",
	},
	// Clicks reach the journal every 4 seconds.
	"clicks-lost": {
		pkg: "duan/internal/node/clicks", file: "recorder.go",
		sound: "tick = time.Second", with: "tick = 4 * time.Second",
	},
	// A node keeps a cached link that has changed.
	"invalidation": {
		pkg: "duan/internal/server", file: "cluster.go",
		sound: "c.cache.Refresh", with: "func(context.Context, []string) error { return nil }",
	},
	// A node reads other nodes' changes every 2.75 seconds.
	"slow-invalidation": {
		pkg: "duan/internal/server", file: "cluster.go",
		sound: "changelog.PollEvery", with: "11*changelog.PollEvery",
	},
	// Nobody queues the events that a killed node leaves behind.
	"events": {
		pkg: "duan/internal/server", file: "events.go",
		sound: "e.outbox.Recover)", with: "e.outbox.Flush)",
	},
	// A conversion that is sent again is taken for a new one.
	"conversions-twice": {
		pkg: "duan/internal/service/conversions", file: "record.go",
		sound: "tx.Load(keys)", with: "tx.Load(keys[:0])",
	},
	// The counter goes on from wherever a restore has left it.
	"codes-again": {
		pkg: "duan/internal/node/codes", file: "guard.go",
		sound: "c.Floor = g.leaper.floor(found)", with: "",
	},
}

func sabotageNames() []string { return slices.Sorted(maps.Keys(sabotages)) }
