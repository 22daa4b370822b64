package visitor

import (
	"context"
	"crypto/rand"
	"encoding/binary"
	"slices"
	"sync/atomic"
	"time"

	"github.com/dchest/siphash"

	"duan/internal/lib/wallclock"
	"duan/internal/store"
	"duan/internal/store/tally"
)

const (
	keysRecord = "visitor keys"
	keySize    = 16
	// keyGrace keeps a key a little past its day, for nodes whose clocks are behind.
	keyGrace = 2 * time.Minute
	// maxKeyLife is more than today and tomorrow can last. A key that ends later was
	// made by a wrong clock.
	maxKeyLife = 72 * time.Hour
)

// dayKey is the key of the day that ends at Until.
type dayKey struct {
	Until time.Time `json:"until"`
	Key   []byte    `json:"key"`
}

// keyring is the record of keys. It holds tomorrow's too, so that no visit waits
// for the store at midnight.
type keyring struct {
	Zone string `json:"zone"`
	// Keys is in the order of their days.
	Keys []dayKey `json:"keys"`
}

// renewed returns the ring without the keys of past days, and with those of today
// and tomorrow. After a change of zone, today's key goes on to the new midnight.
func (r keyring) renewed(now time.Time, zone *time.Location) keyring {
	next := keyring{Zone: zone.String()}
	var coming [][]byte
	for _, k := range r.Keys {
		switch {
		case len(k.Key) != keySize, k.Until.Before(now.Add(-keyGrace)), k.Until.After(now.Add(maxKeyLife)):
		case r.Zone == next.Zone, !k.Until.After(now):
			next.Keys = append(next.Keys, k)
		default:
			coming = append(coming, k.Key)
		}
	}
	tonight := wallclock.EndOfDay(now, zone)
	for _, until := range []time.Time{tonight, wallclock.EndOfDay(tonight, zone)} {
		if len(next.Keys) > 0 && !next.Keys[len(next.Keys)-1].Until.Before(until) {
			continue
		}
		key := make([]byte, keySize)
		if len(coming) > 0 {
			key, coming = coming[0], coming[1:]
		} else {
			rand.Read(key)
		}
		next.Keys = append(next.Keys, dayKey{Until: until.UTC(), Key: key})
	}
	return next
}

func (r keyring) equal(other keyring) bool {
	same := func(a, b dayKey) bool { return a.Until.Equal(b.Until) && slices.Equal(a.Key, b.Key) }
	return r.Zone == other.Zone && slices.EqualFunc(r.Keys, other.Keys, same)
}

// Keys hashes visitors under a key that lasts one day, and that all nodes share
// through the store. Once the key is erased, no address can be found by trying.
type Keys struct {
	records store.Records
	now     func() time.Time
	ring    atomic.Pointer[keyring]
}

// NewKeys returns keys that can be used once Renew has been called.
func NewKeys(records store.Records, now func() time.Time) *Keys {
	return &Keys{records: records, now: now}
}

// Renew makes the coming days' keys in the store, erases those of past days, and takes
// up the result. If the store fails, the node does the same to its own copy. A key that
// it makes then is its alone, so a visitor may count on each node.
func (k *Keys) Renew(ctx context.Context, zone *time.Location) error {
	ring, err := store.Modify(ctx, k.records, store.KindSecret, keysRecord, func(r *keyring) error {
		next := r.renewed(k.now(), zone)
		if next.equal(*r) {
			return store.ErrUnchanged
		}
		*r = next
		return nil
	})
	if err != nil {
		ring = keyring{}
		if own := k.ring.Load(); own != nil {
			ring = *own
		}
		ring = ring.renewed(k.now(), zone)
	}
	k.ring.Store(&ring)
	return err
}

// Hash returns a visitor's hash on the day of a time, in seconds since 1970. It has
// tally.HashBits bits, and is never 0. It is safe for concurrent use, and does no I/O.
func (k *Keys) Hash(who *Identity, second int64) uint64 {
	keys := k.ring.Load().Keys
	for len(keys) > 1 && keys[0].Until.Unix() <= second {
		keys = keys[1:]
	}
	key := keys[0].Key
	hash := siphash.Hash(binary.LittleEndian.Uint64(key), binary.LittleEndian.Uint64(key[8:]), who[:])
	return max(1, hash>>(64-tally.HashBits))
}
