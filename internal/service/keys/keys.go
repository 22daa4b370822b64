package keys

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
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// Key is an API key as it is shown.
type Key struct {
	ID         string         `json:"id"`
	User       string         `json:"user"`
	Name       string         `json:"name"`
	Scope      accounts.Scope `json:"scope" enum:"full,write,create,read"`
	Team       string         `json:"team,omitempty" doc:"The key acts only in this team."`
	YOURLS     bool           `json:"yourls,omitempty" doc:"It also takes YOURLS's timestamped signatures."`
	CreatedAt  time.Time      `json:"createdAt"`
	ExpiresAt  time.Time      `json:"expiresAt,omitzero" required:"false"`
	LastUsedAt time.Time      `json:"lastUsedAt,omitzero" required:"false" doc:"A use on another node can take a minute to show."`
	Key        string         `json:"key,omitempty" doc:"The key itself, shown only when it is made."`
}

// NewKey is a key as someone asks for one.
type NewKey struct {
	User   string         `json:"user,omitempty" doc:"A name. By default, yourself."`
	Name   string         `json:"name,omitempty" maxLength:"64" doc:"What the key is for." example:"shop"`
	Scope  accounts.Scope `json:"scope,omitempty" enum:"full,write,create,read" doc:"By default, full."`
	Team   string         `json:"team,omitempty" doc:"One of the user's teams. The key then acts only there, and only while its user is in it."`
	YOURLS bool           `json:"yourls,omitempty" doc:"Also take YOURLS's timestamped signatures. The key can then be recovered from a copy of the store."`

	ExpiresAt time.Time `json:"expiresAt,omitzero" required:"false" doc:"When it counts as revoked. It is never later than that of the key which makes it."`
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
	Hash       keyHash        `json:"hash"`
	User       link.Owner     `json:"user"`
	Name       string         `json:"name"`
	Scope      accounts.Scope `json:"scope"`
	Team       link.Owner     `json:"team,omitempty"`
	CreatedAt  time.Time      `json:"createdAt"`
	ExpiresAt  time.Time      `json:"expiresAt,omitzero"`
	LastUsedAt time.Time      `json:"lastUsedAt,omitzero"`
	// YOURLS is set on a key for YOURLS's clients, and Sealed is then the key itself.
	YOURLS bool   `json:"yourls,omitempty"`
	Sealed string `json:"sealed,omitempty"`
}

// liveKey is a key as a node holds it.
type liveKey struct {
	id      string
	hash    keyHash
	user    link.Owner
	scope   accounts.Scope
	team    link.Owner
	created time.Time
	expires time.Time
	// used is its last use here, and saved the last that the store was told of,
	// both in seconds since 1970.
	used, saved atomic.Int64
}

func (s *Service) refreshKeys(ctx context.Context, ids []string) error {
	stored := make(map[string]keyRecord)
	var err error
	if ids == nil {
		err = store.Each(ctx, s.records, store.KindKey, func(id string, k keyRecord) { stored[id] = k })
	}
	for _, id := range ids {
		k, failure := store.Load[keyRecord](ctx, s.records, store.KindKey, id)
		if failure == nil {
			stored[id] = k
		} else if !errors.Is(failure, store.ErrNotFound) {
			return failure
		}
	}
	if err != nil {
		return err
	}
	defer s.changed()
	s.mu.Lock()
	defer s.mu.Unlock()
	if ids == nil {
		ids = slices.Collect(maps.Keys(s.byID))
	}
	for _, id := range ids {
		if _, exists := stored[id]; !exists && s.byID[id] != nil {
			delete(s.byHash, s.byID[id].hash)
			delete(s.byID, id)
			delete(s.unsealed, id)
		}
	}
	for id, k := range stored {
		if s.byID[id] == nil {
			live := &liveKey{id: id, hash: k.Hash, user: k.User, scope: k.Scope, team: k.Team, created: k.CreatedAt, expires: k.ExpiresAt}
			s.byID[id], s.byHash[k.Hash] = live, live
			s.unseal(id, k.Sealed)
		}
	}
	return nil
}

func (s *Service) liveKeys() map[string]*liveKey {
	s.mu.RLock()
	defer s.mu.RUnlock()
	return maps.Clone(s.byID)
}

func (s *Service) keysOf(user link.Owner) (ids []string) {
	s.mu.RLock()
	defer s.mu.RUnlock()
	for id, live := range s.byID {
		if live.user == user {
			ids = append(ids, id)
		}
	}
	return ids
}

func (s *Service) show(id string, k keyRecord) Key {
	return Key{
		ID: id, User: s.accounts.Name(k.User), Name: k.Name, Scope: k.Scope, Team: s.accounts.Name(k.Team),
		YOURLS: k.YOURLS, CreatedAt: k.CreatedAt, ExpiresAt: k.ExpiresAt, LastUsedAt: k.LastUsedAt,
	}
}

func (s *Service) makeKey(ctx context.Context, k keyRecord) (Key, error) {
	secret, id := "duan_"+rand.Text(), strings.ToLower(rand.Text()[:12])
	k.Hash, k.CreatedAt = hashKey(secret), s.now().UTC()
	if k.YOURLS {
		k.Sealed = s.sealer.Seal([]byte(secret), []byte(id))
	}
	record, err := store.Encode(store.KindKey, id, k)
	if err != nil {
		return Key{}, err
	}
	if err := s.reserveKey(ctx, k.User, id); err != nil {
		return Key{}, err
	}
	key := s.show(id, k)
	key.Key = secret
	return key, s.feed.Publish(ctx, changelog.Change{Topic: changelog.Keys, Names: []string{id}}, func(ctx context.Context) error {
		return s.records.PutRecord(ctx, record)
	})
}

// FirstKey makes and returns a key for the user admin if the store has no key at
// all, and otherwise returns "".
func (s *Service) FirstKey(ctx context.Context) (string, error) {
	if len(s.liveKeys()) > 0 || s.accounts.ActorOf(accounts.AdminID, accounts.Full).Role != accounts.Admin {
		return "", nil
	}
	key, err := s.makeKey(ctx, keyRecord{User: accounts.AdminID, Name: "first start", Scope: accounts.Full})
	return key.Key, err
}

// AddKey makes a key. A member may make their own.
func (s *Service) AddKey(ctx context.Context, actor accounts.Actor, request NewKey) (Key, error) {
	user, err := s.accounts.ActFor(ctx, actor, request.User)
	if err != nil {
		return Key{}, err
	}
	k := keyRecord{User: user.ID, Scope: cmp.Or(request.Scope, accounts.Full), YOURLS: request.YOURLS}
	if k.Name, err = link.CleanText("name", request.Name, accounts.MaxName); err != nil {
		return Key{}, err
	}
	if !slices.Contains([]accounts.Scope{accounts.Full, accounts.Write, accounts.Create, accounts.Read}, k.Scope) {
		return Key{}, errBadScope.New().In("scope")
	}
	if k.ExpiresAt, err = s.expiryFor(actor, request.ExpiresAt); err != nil {
		return Key{}, err
	}
	if request.Team != "" {
		if k.Team, err = s.accounts.TeamOfMember(ctx, actor, request.Team, user); err != nil {
			return Key{}, err
		}
	}
	key, err := s.makeKey(ctx, k)
	if err != nil {
		return Key{}, err
	}
	s.note(ctx, actor, "key.add", key.ID, s.describeKey(k))
	return key, nil
}

// describeKey is for the audit log, which outlasts the key.
func (s *Service) describeKey(k keyRecord) string {
	text := string(k.Scope) + " key of " + s.accounts.Name(k.User)
	if k.Team != 0 {
		text += " in " + s.accounts.Name(k.Team)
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
func (s *Service) RemoveKey(ctx context.Context, actor accounts.Actor, id string) error {
	if err := actor.MayManageAccess(); err != nil {
		return err
	}
	k, err := store.Load[keyRecord](ctx, s.records, store.KindKey, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && k.User != actor.ID && actor.Role != accounts.Admin {
		return errNoSuchKey.New()
	}
	if err == nil {
		err = s.deleteKeys(ctx, k.User, id)
	}
	if err == nil {
		s.note(ctx, actor, "key.remove", id, s.describeKey(k))
	}
	return err
}

func (s *Service) deleteKeys(ctx context.Context, user link.Owner, ids ...string) error {
	if len(ids) == 0 {
		return nil
	}
	err := s.feed.Publish(ctx, changelog.Change{Topic: changelog.Keys, Names: ids}, func(ctx context.Context) error {
		return s.records.DeleteRecords(ctx, store.KindKey, ids...)
	})
	if err == nil {
		// If this fails, the next reservation sees that the keys are gone.
		_ = s.releaseKeys(ctx, user, ids)
	}
	return err
}

// SaveUses tells the store when keys were last used on this node.
func (s *Service) SaveUses(ctx context.Context) error {
	for id, live := range s.liveKeys() {
		used := live.used.Load()
		if used == live.saved.Load() {
			continue
		}
		_, err := store.Modify(ctx, s.records, store.KindKey, id, func(k *keyRecord) error {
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
