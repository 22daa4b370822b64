package store

import "errors"

var (
	// ErrNotFound means that the store has answered, and holds no such thing.
	ErrNotFound = errors.New("not found")
	// ErrConflict means that a compare-and-swap lost, and changed nothing.
	ErrConflict = errors.New("changed by someone else")
)

// Store is a whole database. It is safe for concurrent use.
type Store interface {
	Links
	Counts
	Campaigns
	Records
	Transactions
	Mirror
	// Exclusive reports whether this process is the only one that can write,
	// in which case what it remembers cannot go stale.
	Exclusive() bool
	Close() error
}

// InOrder returns what was found for each key in turn, for stores whose answers
// come in any order.
func InOrder[K comparable, V any](keys []K, found map[K]V) []V {
	values := make([]V, len(keys))
	for i, key := range keys {
		values[i] = found[key]
	}
	return values
}
