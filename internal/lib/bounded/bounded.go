// Package bounded has the type under which duan holds the caches of limited size that otter makes.
package bounded

// Cache is the part of an otter.Cache that duan uses. A field of otter's own type would make
// every package that imports the field's struct compile all of otter again, for seconds each.
type Cache[K comparable, V any] interface {
	GetIfPresent(key K) (V, bool)
	Set(key K, value V) (V, bool)
	SetIfAbsent(key K, value V) (V, bool)
	Invalidate(key K) (V, bool)
	InvalidateAll()
	CleanUp()
	EstimatedSize() int
	WeightedSize() uint64
	StopAllGoroutines() bool
}
