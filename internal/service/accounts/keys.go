package accounts

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/store"
)

// Key is an API key as it is shown.
type Key struct {
	ID         string    `json:"id"`
	User       string    `json:"user"`
	Name       string    `json:"name"`
	Scope      Scope     `json:"scope" enum:"full,create,read"`
	Team       string    `json:"team,omitempty" doc:"The key acts only in this team."`
	YOURLS     bool      `json:"yourls,omitempty" doc:"It also takes YOURLS's timestamped signatures."`
	CreatedAt  time.Time `json:"createdAt"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero" required:"false" doc:"A use on another node can take a minute to show."`
	Key        string    `json:"key,omitempty" doc:"The key itself, shown only when it is made."`
}

// NewKey is a key as someone asks for one.
type NewKey struct {
	User   string `json:"user,omitempty" doc:"A name. By default, yourself."`
	Name   string `json:"name,omitempty" maxLength:"64" doc:"What the key is for." example:"shop"`
	Scope  Scope  `json:"scope,omitempty" enum:"full,create,read" doc:"By default, full."`
	Team   string `json:"team,omitempty" doc:"One of the user's teams. The key then acts only there, and only while its user is in it."`
	YOURLS bool   `json:"yourls,omitempty" doc:"Also take YOURLS's timestamped signatures. The key can then be recovered from a copy of the store."`
}

// keyHash is the SHA-256 of a key in hex. Keys are long and random, so a slow
// hash would add nothing.
type keyHash string

func hashKey(key string) keyHash {
	sum := sha256.Sum256([]byte(key))
	return keyHash(hex.EncodeToString(sum[:]))
}

// keyRecord is a key as it is stored, under its id.
type keyRecord struct {
	Hash       keyHash    `json:"hash"`
	User       link.Owner `json:"user"`
	Name       string     `json:"name"`
	Scope      Scope      `json:"scope"`
	Team       link.Owner `json:"team,omitempty"`
	CreatedAt  time.Time  `json:"createdAt"`
	LastUsedAt time.Time  `json:"lastUsedAt,omitzero"`
	// YOURLS is set on a key for YOURLS's clients, and Sealed is then the key itself.
	YOURLS bool   `json:"yourls,omitempty"`
	Sealed string `json:"sealed,omitempty"`
}

// liveKey is a key as a node holds it.
type liveKey struct {
	id      string
	hash    keyHash
	user    link.Owner
	scope   Scope
	team    link.Owner
	created time.Time
	// used is its last use here, and saved the last that the store was told of,
	// both in seconds since 1970.
	used, saved atomic.Int64
}

func (a *Accounts) refreshKeys(ctx context.Context, ids []string) error {
	stored := make(map[string]keyRecord)
	var err error
	if ids == nil {
		err = store.Each(ctx, a.records, store.KindKey, func(id string, k keyRecord) { stored[id] = k })
	}
	for _, id := range ids {
		k, failure := store.Load[keyRecord](ctx, a.records, store.KindKey, id)
		if failure == nil {
			stored[id] = k
		} else if !errors.Is(failure, store.ErrNotFound) {
			return failure
		}
	}
	if err != nil {
		return err
	}
	defer a.changed()
	a.mu.Lock()
	defer a.mu.Unlock()
	if ids == nil {
		ids = slices.Collect(maps.Keys(a.byID))
	}
	for _, id := range ids {
		if _, exists := stored[id]; !exists && a.byID[id] != nil {
			delete(a.byHash, a.byID[id].hash)
			delete(a.byID, id)
			delete(a.unsealed, id)
		}
	}
	for id, k := range stored {
		if a.byID[id] == nil {
			live := &liveKey{id: id, hash: k.Hash, user: k.User, scope: k.Scope, team: k.Team, created: k.CreatedAt}
			a.byID[id], a.byHash[k.Hash] = live, live
			a.unseal(id, k.Sealed)
		}
	}
	return nil
}

func (a *Accounts) liveKeys() map[string]*liveKey {
	a.mu.RLock()
	defer a.mu.RUnlock()
	return maps.Clone(a.byID)
}

func (a *Accounts) keysOf(user link.Owner) (ids []string) {
	a.mu.RLock()
	defer a.mu.RUnlock()
	for id, live := range a.byID {
		if live.user == user {
			ids = append(ids, id)
		}
	}
	return ids
}

func (a *Accounts) show(id string, k keyRecord) Key {
	return Key{
		ID: id, User: a.Name(k.User), Name: k.Name, Scope: k.Scope, Team: a.Name(k.Team),
		YOURLS: k.YOURLS, CreatedAt: k.CreatedAt, LastUsedAt: k.LastUsedAt,
	}
}

func (a *Accounts) makeKey(ctx context.Context, k keyRecord) (Key, error) {
	secret, id := "duan_"+rand.Text(), strings.ToLower(rand.Text()[:12])
	k.Hash, k.CreatedAt = hashKey(secret), a.now().UTC()
	if k.YOURLS {
		k.Sealed = a.sealer.Seal([]byte(secret), []byte(id))
	}
	record, err := store.Encode(store.KindKey, id, k)
	if err != nil {
		return Key{}, err
	}
	if err := a.reserveKey(ctx, k.User, id); err != nil {
		return Key{}, err
	}
	key := a.show(id, k)
	key.Key = secret
	return key, a.feed.Make(ctx, changelog.Change{Topic: changelog.Keys, Names: []string{id}}, func(ctx context.Context) error {
		return a.records.PutRecord(ctx, record)
	})
}

// FirstKey makes and returns a key for the user admin if the store has no key at
// all, and otherwise returns "".
func (a *Accounts) FirstKey(ctx context.Context) (string, error) {
	if len(a.liveKeys()) > 0 || !a.owners.get(AdminID).isAdmin() {
		return "", nil
	}
	key, err := a.makeKey(ctx, keyRecord{User: AdminID, Name: "first start", Scope: Full})
	return key.Key, err
}

// AddKey makes a key. A member may make their own.
func (a *Accounts) AddKey(ctx context.Context, actor Actor, request NewKey) (Key, error) {
	user, err := a.ActFor(ctx, actor, request.User)
	if err != nil {
		return Key{}, err
	}
	k := keyRecord{User: user.ID, Scope: cmp.Or(request.Scope, Full), YOURLS: request.YOURLS}
	if k.Name, err = link.CleanText("name", request.Name, maxName); err != nil {
		return Key{}, err
	}
	if k.Scope != Full && k.Scope != Create && k.Scope != Read {
		return Key{}, errBadScope.New().In("scope")
	}
	if request.Team != "" {
		if k.Team, err = a.TeamID(ctx, actor, request.Team); err != nil {
			return Key{}, err
		}
		if a.actor(user.ID, Full).RoleIn(k.Team) == "" {
			return Key{}, errNoSuchMember.New(user.Name, a.Name(k.Team)).In("team")
		}
	}
	key, err := a.makeKey(ctx, k)
	if err != nil {
		return Key{}, err
	}
	a.note(ctx, actor, "key.add", key.ID, a.describeKey(k))
	return key, nil
}

// describeKey is for the audit log, which outlasts the key.
func (a *Accounts) describeKey(k keyRecord) string {
	text := string(k.Scope) + " key of " + a.Name(k.User)
	if k.Team != 0 {
		text += " in " + a.Name(k.Team)
	}
	if k.YOURLS {
		text += ", for YOURLS"
	}
	if k.Name != "" {
		text += ": " + k.Name
	}
	return text
}

// RemoveKey revokes a key. A member may revoke their own.
func (a *Accounts) RemoveKey(ctx context.Context, actor Actor, id string) error {
	if err := actor.mayManageAccess(); err != nil {
		return err
	}
	k, err := store.Load[keyRecord](ctx, a.records, store.KindKey, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && k.User != actor.ID && actor.Role != Admin {
		return errNoSuchKey.New()
	}
	if err == nil {
		err = a.deleteKeys(ctx, k.User, id)
	}
	if err == nil {
		a.note(ctx, actor, "key.remove", id, a.describeKey(k))
	}
	return err
}

func (a *Accounts) deleteKeys(ctx context.Context, user link.Owner, ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	err := a.feed.Make(ctx, changelog.Change{Topic: changelog.Keys, Names: ids}, func(ctx context.Context) error {
		return a.records.DeleteRecords(ctx, store.KindKey, ids...)
	})
	if err == nil {
		// If this fails, the next reservation sees that the keys are gone.
		_ = a.releaseKeys(ctx, user, ids)
	}
	return err
}

// SaveUses tells the store when keys were last used on this node.
func (a *Accounts) SaveUses(ctx context.Context) error {
	for id, live := range a.liveKeys() {
		used := live.used.Load()
		if used == live.saved.Load() {
			continue
		}
		_, err := store.Modify(ctx, a.records, store.KindKey, id, func(k *keyRecord) error {
			if k.Hash == "" || k.LastUsedAt.Unix() >= used { // revoked, or used since elsewhere
				return store.ErrUnchanged
			}
			k.LastUsedAt = time.Unix(used, 0).UTC()
			return nil
		})
		if err != nil {
			return err
		}
		live.saved.Store(used)
	}
	return nil
}
