package visitor

import (
	"bytes"
	"encoding/base64"
	"net/netip"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

// keyed is two nodes' keys on one store, with a clock that tests set.
type keyed struct {
	t     testing.TB
	db    *sqlstore.SQLite
	now   time.Time
	nodes [2]*Keys
}

func (k *keyed) must(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func newKeyed(t testing.TB) *keyed {
	k := &keyed{t: t, now: time.Date(2026, 11, 1, 12, 0, 0, 0, time.UTC)}
	var err error
	k.db, err = sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	k.must(err)
	t.Cleanup(func() { k.must(k.db.Close()) })
	for i := range k.nodes {
		k.nodes[i] = NewKeys(k.db, func() time.Time { return k.now })
	}
	return k
}

func (k *keyed) renew(zoneName string) {
	k.t.Helper()
	zone, err := time.LoadLocation(zoneName)
	k.must(err)
	for _, node := range k.nodes {
		k.must(node.Renew(k.t.Context(), zone))
	}
}

// hash returns one visitor's hash at a time, on which the nodes must agree.
func (k *keyed) hash(when string) uint64 {
	k.t.Helper()
	at, err := time.Parse(time.RFC3339, when)
	k.must(err)
	hash := k.nodes[0].Hash(&Identity{1}, at.Unix())
	if k.nodes[1].Hash(&Identity{1}, at.Unix()) != hash {
		k.t.Errorf("the nodes disagree at %s", when)
	}
	return hash
}

func (k *keyed) stored() []dayKey {
	ring, err := store.Load[keyring](k.t.Context(), k.db, store.KindSecret, keysRecord)
	k.must(err)
	return ring.Keys
}

func TestAHashChangesAtTheZonesMidnightOnEveryNodeWithoutTheStore(t *testing.T) {
	k := newKeyed(t)
	k.renew("America/New_York") // This day has 25 hours.
	today, tomorrow := k.hash("2026-11-01T00:00:00-04:00"), k.hash("2026-11-02T00:00:00-05:00")
	if k.hash("2026-11-01T23:59:59-05:00") != today || tomorrow == today {
		t.Error("the hash does not change at midnight")
	}
	k.now = k.now.Add(24 * time.Hour)
	k.renew("America/New_York")
	if k.hash("2026-11-02T23:59:59-05:00") != tomorrow {
		t.Error("renewing changed the day's hash")
	}
}

func TestAKeyIsErasedSoonAfterItsDay(t *testing.T) {
	k := newKeyed(t)
	k.renew("UTC")
	first := k.stored()[0]
	k.now = first.Until.Add(keyGrace)
	k.renew("UTC")
	if !bytes.Equal(k.stored()[0].Key, first.Key) {
		t.Error("a node whose clock is behind would lack the key")
	}
	k.now = k.now.Add(time.Second)
	k.renew("UTC")
	for _, keys := range [][]dayKey{k.stored(), k.nodes[1].ring.Load().Keys} {
		if len(keys) != 2 || bytes.Equal(keys[0].Key, first.Key) {
			t.Errorf("%d keys are left, from the one until %v", len(keys), keys[0].Until)
		}
	}
}

func TestAChangeOfZoneKeepsTodaysKeyUntilTheNewMidnight(t *testing.T) {
	k := newKeyed(t)
	k.renew("UTC")
	today := k.hash("2026-11-01T12:00:00Z")
	k.renew("Asia/Kolkata")
	if k.hash("2026-11-01T23:59:59+05:30") != today || k.hash("2026-11-02T00:00:00+05:30") == today {
		t.Error("the hash does not change at the new zone's midnight")
	}
}

func TestKeysGoOnChangingWhileTheStoreIsDown(t *testing.T) {
	k := newKeyed(t)
	k.renew("UTC")
	tomorrow := k.hash("2026-11-02T12:00:00Z")
	k.must(k.db.Close())
	k.now = k.now.Add(24 * time.Hour)
	node := k.nodes[0]
	if node.Renew(t.Context(), time.UTC) == nil {
		t.Error("a closed store gave no error")
	}
	if k.hash("2026-11-02T12:00:00Z") != tomorrow || node.Hash(&Identity{1}, k.now.Add(24*time.Hour).Unix()) == tomorrow {
		t.Error("the node should use the shared key while it lasts, and then another")
	}
}

func TestABackupHoldsNoKey(t *testing.T) {
	k := newKeyed(t)
	var keys []dayKey
	for range 3 {
		k.now = k.now.Add(24 * time.Hour)
		k.renew("UTC")
		keys = append(keys, k.stored()...)
	}
	const witness = "a record that a backup keeps"
	k.must(k.db.PutRecord(t.Context(), store.Record{Kind: store.KindSystem, Name: witness}))
	var backup bytes.Buffer
	k.must(k.db.Backup(t.Context(), &backup))
	if !bytes.Contains(backup.Bytes(), []byte(witness)) {
		t.Fatal("records cannot be found in a backup's bytes")
	}
	for _, key := range keys {
		if bytes.Contains(backup.Bytes(), base64.StdEncoding.AppendEncode(nil, key.Key)) {
			t.Errorf("the backup has the key until %v", key.Until)
		}
	}
	if len(k.stored()) != 2 {
		t.Error("the backup took the keys from the store")
	}
}

func TestAVisitorIsAnAddressAndAUserAgent(t *testing.T) {
	identity := func(address, agent string) Identity {
		return classify(t, Clues{UserAgent: agent, Address: netip.MustParseAddr(address)}).Identity
	}
	first := identity("192.0.2.1", windows)
	if identity("::ffff:192.0.2.1", windows) != first {
		t.Error("one visitor has two identities")
	}
	if identity("192.0.2.2", windows) == first || identity("192.0.2.1", mac) == first {
		t.Error("two visitors have one identity")
	}
}

func BenchmarkHash(b *testing.B) {
	k := newKeyed(b)
	k.renew("UTC")
	b.ReportAllocs()
	for b.Loop() {
		var who Identity
		k.nodes[0].Hash(&who, k.now.Unix())
	}
}
