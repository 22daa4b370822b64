package sqlstore

import (
	"encoding/binary"
	"errors"
	"iter"
	"sync"

	"duan/internal/store"
)

// These and the form of an entry are part of the stored format.
const (
	bucketBits = 12
	buckets    = 1 << bucketBits
	// After every sweepStep entries, the next bucket goes to the index.
	sweepStep = 128
	// sweepLength is the entries after which every bucket has had its turn.
	sweepLength = buckets * sweepStep
)

var errDamagedLog = errors.New("the log of digests is damaged")

// hint is 40 bits of a digest's destination and then 24 of its request, so that a
// destination's links lie together. Different digests can share one.
type hint int64

const requestMask hint = 1<<24 - 1

func hintOf(d store.Digest) hint {
	const spread = -0x61c8864680b583eb // 2^64 over the golden ratio, which mixes all bits into the top ones
	return hint(d.Destination*spread)&^requestMask | hint(d.Request*spread>>40)&requestMask
}

// bucket keeps the index's order, in which negative numbers come first.
func (h hint) bucket() int { return int(h>>(64-bucketBits)) + buckets/2 }

// entry says that a link had a hint when it was stored.
type entry struct {
	hint hint
	id   []byte
}

func entryOf(r *store.Row) entry { return entry{hintOf(r.Digest), []byte(r.ID)} }

// entries are laid end to end: the hint in 8 bytes, the id's length in 2, and the
// id. Numbers are big-endian.
type entries []byte

const entryHead = 10

func (list entries) with(e entry) entries {
	list = binary.BigEndian.AppendUint64(list, uint64(e.hint))
	return append(binary.BigEndian.AppendUint16(list, uint16(len(e.id))), e.id...)
}

// all stops at an entry that is cut short.
func (list entries) all() iter.Seq[entry] {
	return func(yield func(entry) bool) {
		for rest := list; len(rest) >= entryHead; {
			end := entryHead + int(binary.BigEndian.Uint16(rest[8:]))
			if end > len(rest) || !yield(entry{hint(binary.BigEndian.Uint64(rest)), rest[entryHead:end]}) {
				return
			}
			rest = rest[end:]
		}
	}
}

// waiting holds the entries that are not yet in the index, by their place in it.
// Which those are follows from the count of all entries so far, so replaying the
// last sweepLength of them restores it.
//
// One writer at a time may call due and advance; find may be called by anyone.
type waiting struct {
	mu      sync.RWMutex
	count   int64
	buckets [buckets]entries
}

// sweptBy returns the buckets whose turn comes within the next n entries.
func (w *waiting) sweptBy(n int) iter.Seq[int] {
	first := w.count / sweepStep
	last := min((w.count+int64(n))/sweepStep, first+buckets)
	return func(yield func(int) bool) {
		for step := first; step < last; step++ {
			if !yield(int(step % buckets)) {
				return
			}
		}
	}
}

// due returns the entries that go to the index in the commit that brings fresh.
func (w *waiting) due(fresh []entry) (due []entry) {
	var swept [buckets]bool
	for bucket := range w.sweptBy(len(fresh)) {
		swept[bucket] = true
		for e := range w.buckets[bucket].all() {
			due = append(due, e)
		}
	}
	for _, e := range fresh {
		if swept[e.hint.bucket()] {
			due = append(due, e)
		}
	}
	return due
}

// advance is for once that commit has succeeded.
func (w *waiting) advance(fresh []entry) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, e := range fresh {
		bucket := &w.buckets[e.hint.bucket()]
		*bucket = bucket.with(e)
	}
	for bucket := range w.sweptBy(len(fresh)) {
		w.buckets[bucket] = nil
	}
	w.count += int64(len(fresh))
}

// find appends the ids of the entries from first to last, which share a destination.
func (w *waiting) find(ids []store.ID, first, last hint) []store.ID {
	w.mu.RLock()
	defer w.mu.RUnlock()
	for e := range w.buckets[first.bucket()].all() {
		if first <= e.hint && e.hint <= last {
			ids = append(ids, store.ID(e.id))
		}
	}
	return ids
}
