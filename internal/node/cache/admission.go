package cache

import (
	"hash/maphash"
	"sync/atomic"
)

// admission decides which links are worth caching. Most links of a campaign are visited once, and
// caching one costs more than reading it. So a full cache takes a link only at its second miss. One
// that has room takes every link, which then still redirects while the store is away.
type admission struct {
	// room is the bytes left before the cache counts as full.
	room atomic.Int64
	seed maphash.Seed
	// missed holds hashes of the latest misses.
	missed [1 << 16]atomic.Uint32
}

func newAdmission(size uint64) *admission {
	a := &admission{seed: maphash.MakeSeed()}
	// Evictions keep a full cache a little below its size.
	a.room.Store(int64(size - size/16))
	return a
}

// admits notes a miss, and reports whether the link should be cached.
func (a *admission) admits(key string) bool {
	if a.room.Load() > 0 {
		return true
	}
	hash := maphash.String(a.seed, key)
	mark := uint32(hash >> 32)
	return a.missed[hash%uint64(len(a.missed))].Swap(mark) == mark
}
