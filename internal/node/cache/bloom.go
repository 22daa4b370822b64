package cache

import (
	"sync"
	"sync/atomic"

	"github.com/bits-and-blooms/bloom/v3"
)

const (
	firstLayer  = 16 << 10
	layerGrowth = 3
	// These give each full layer one false "maybe" in 1,700. A hundred million
	// keys need nine layers.
	bitsPerKey = 16
	hashCount  = 8
)

// filter is a Bloom filter that grows by adding ever larger layers. Nothing is
// rebuilt, so no key can be lost while it grows. Once a layer would pass the
// budget, it frees its memory and answers "maybe" for good.
type filter struct {
	// budget is the bytes left to all the filters that share it.
	budget *atomic.Int64

	mu       sync.RWMutex
	layers   []*bloom.BloomFilter
	room     int64
	bytes    int64
	bypassed bool
}

func (f *filter) add(key []byte) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.room == 0 && !f.bypassed {
		f.grow()
	}
	if !f.bypassed {
		f.layers[len(f.layers)-1].Add(key)
		f.room--
	}
}

func (f *filter) grow() {
	keys := int64(firstLayer)
	if len(f.layers) > 0 {
		keys = int64(f.layers[len(f.layers)-1].Cap()) / bitsPerKey * layerGrowth
	}
	// Half of what is left stays for the other filters, and layers that have
	// shrunk to a small share of the whole would add only false answers.
	keys = min(keys, f.budget.Load()/2*8/bitsPerKey)
	size := keys * bitsPerKey / 8
	if keys < firstLayer || size < f.bytes/16 {
		f.budget.Add(f.bytes)
		f.layers, f.bytes, f.bypassed = nil, 0, true
		return
	}
	f.budget.Add(-size)
	f.layers, f.room, f.bytes = append(f.layers, bloom.New(uint(keys*bitsPerKey), hashCount)), keys, f.bytes+size
}

func (f *filter) dropped() bool {
	f.mu.RLock()
	defer f.mu.RUnlock()
	return f.bypassed
}

// lacks reports whether the key has certainly never been added.
func (f *filter) lacks(key []byte) bool {
	locations := bloom.Locations(key, hashCount)
	f.mu.RLock()
	defer f.mu.RUnlock()
	for _, layer := range f.layers {
		if layer.TestLocations(locations) {
			return false
		}
	}
	return !f.bypassed
}
