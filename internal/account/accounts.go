package account

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"sync"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

// MinKeyLength is the shortest key that an operator may choose.
const MinKeyLength = 16

// keyHash is the SHA-256 of a key in hex. Keys are long and random, so a slow
// hash would add nothing.
type keyHash string

func hashKey(key string) keyHash {
	sum := sha256.Sum256([]byte(key))
	return keyHash(hex.EncodeToString(sum[:]))
}

// keyRecord is a key as it is stored, under its id.
type keyRecord struct {
	Hash      keyHash    `json:"hash"`
	User      link.Owner `json:"user"`
	Name      string     `json:"name"`
	Scope     Scope      `json:"scope"`
	CreatedAt time.Time  `json:"createdAt"`
}

// Accounts is a node's view of the users and keys. It is safe for concurrent use.
type Accounts struct {
	records store.Records
	now     func() time.Time
	// adminKey is the hash of --admin-key, which is never stored.
	adminKey keyHash

	mu   sync.RWMutex
	keys map[keyHash]keyRecord
}

// Open loads the accounts. adminKey, if not empty, acts as the user admin.
func Open(ctx context.Context, records store.Records, adminKey string, now func() time.Time) (*Accounts, error) {
	a := &Accounts{records: records, now: now, keys: make(map[keyHash]keyRecord)}
	if adminKey != "" {
		a.adminKey = hashKey(adminKey)
	}
	return a, store.Each(ctx, records, store.KindKey, func(_ string, k keyRecord) { a.keys[k.Hash] = k })
}

// FirstKey makes and returns an admin's key if the store has no key at all, and
// otherwise returns "".
func (a *Accounts) FirstKey(ctx context.Context) (string, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.keys) > 0 {
		return "", nil
	}
	key := "duan_" + rand.Text()
	k := keyRecord{Hash: hashKey(key), User: AdminID, Name: "first start", Scope: Full, CreatedAt: a.now().UTC()}
	record, err := store.Encode(store.KindKey, strings.ToLower(rand.Text()[:12]), k)
	if err == nil {
		err = a.records.PutRecord(ctx, record)
	}
	if err != nil {
		return "", err
	}
	a.keys[k.Hash] = k
	return key, nil
}

// Authenticate returns who a key acts as.
func (a *Accounts) Authenticate(key string) (Actor, error) {
	hash := hashKey(key)
	a.mu.RLock()
	defer a.mu.RUnlock()
	if _, known := a.keys[hash]; known || hash == a.adminKey {
		return Actor{ID: AdminID, Name: a.Name(AdminID), Role: Admin, Scope: Full}, nil
	}
	return Actor{}, link.Errorf(link.Unauthorized, "this key is not known; check it for a typing mistake")
}

// Name returns an owner's name. Every key so far is the admin's.
func (a *Accounts) Name(link.Owner) string { return "admin" }
