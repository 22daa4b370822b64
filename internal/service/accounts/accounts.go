package accounts

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"time"

	"duan/internal/lib/password"
	"duan/internal/link"
	"duan/internal/node/audit"
	"duan/internal/node/changelog"
	"duan/internal/node/ratelimit"
	"duan/internal/store"
)

// MinKeyLength is the shortest key that an operator may choose.
const MinKeyLength = 16

// Config is what Accounts is made from.
type Config struct {
	Records store.Records
	Feed    *changelog.Feed
	Audit   *audit.Log
	Limits  *ratelimit.Limits
	Hasher  *password.Hasher
	// DashboardURL is what sign-in links start with, less /-/.
	DashboardURL string
	// AdminKey, if not empty, acts as the user admin. It is never stored.
	AdminKey       string
	AllowAnonymous bool
	// CutOff, if set, reports whether the node has lost touch with the store.
	CutOff func() bool
	Now    func() time.Time
}

// Accounts is a node's view of the users and keys. It is safe for concurrent use.
type Accounts struct {
	records        store.Records
	feed           *changelog.Feed
	audit          *audit.Log
	limits         *ratelimit.Limits
	hasher         *password.Hasher
	dashboardURL   string
	allowAnonymous bool
	cutOff         func() bool
	now            func() time.Time

	// adminKey is zero unless Config.AdminKey was set.
	adminKey keyHash
	users    atomic.Pointer[map[link.Owner]userRecord]

	mu     sync.RWMutex
	byHash map[keyHash]*liveKey
	byID   map[string]*liveKey
	local  localKey
}

// DashboardURL returns what sign-in links start with, less /-/.
func (a *Accounts) DashboardURL() string { return a.dashboardURL }

// Open loads the accounts, and makes the user admin if the store is new. With an
// AdminKey it also brings that user back, as the way back in.
func Open(ctx context.Context, config Config) (*Accounts, error) {
	a := &Accounts{
		records:        config.Records,
		feed:           config.Feed,
		audit:          config.Audit,
		limits:         config.Limits,
		hasher:         config.Hasher,
		dashboardURL:   config.DashboardURL,
		allowAnonymous: config.AllowAnonymous,
		cutOff:         config.CutOff,
		now:            config.Now,
		byHash:         make(map[keyHash]*liveKey),
		byID:           make(map[string]*liveKey),
	}
	if config.AdminKey != "" {
		a.adminKey = hashKey(config.AdminKey)
	}
	if err := a.feed.Follow(ctx, changelog.Users, a.refreshUsers); err != nil {
		return nil, err
	}
	if err := a.feed.Follow(ctx, changelog.Keys, a.refreshKeys); err != nil {
		return nil, err
	}
	admin, known := a.user(AdminID)
	switch {
	case !known:
		return a, a.changeUsers(ctx, a.addFirstUsers)
	case admin.Removed && config.AdminKey != "":
		return a, a.bringAdminBack(ctx)
	}
	return a, nil
}

var errCutOff = errors.New("the node cannot reach the store, and so cannot tell whether a key has been revoked")

// Authenticate returns who a key, sent from an address, acts as.
func (a *Accounts) Authenticate(ctx context.Context, key string, from netip.Addr) (Actor, error) {
	if a.cutOff != nil && a.cutOff() {
		return Actor{}, errCutOff
	}
	actor, live := a.identify(key)
	if err := a.limits.Key(ctx, from, key, actor.ID != 0); err != nil {
		return Actor{}, err
	}
	if actor.ID == 0 {
		return Actor{}, errUnknownKey.New()
	}
	if live != nil {
		live.used.Store(a.now().Unix())
	}
	return actor, nil
}

func (a *Accounts) identify(key string) (Actor, *liveKey) {
	hash := hashKey(key)
	if hash == a.adminKey {
		return a.actor(AdminID, Full), nil
	}
	a.mu.RLock()
	defer a.mu.RUnlock()
	live := a.byHash[hash]
	if live == nil {
		if hash == a.local.hash && a.local.unstored {
			return a.oldestAdmin(), nil
		}
		return Actor{}, nil
	}
	actor := a.actor(live.user, live.scope)
	// Replacing the data folder's key must not cost its operator their password.
	if hash != a.local.hash {
		actor.keyID = live.id
	}
	return actor, live
}

// actor returns the zero Actor for a user who has been removed.
func (a *Accounts) actor(id link.Owner, scope Scope) Actor {
	if u, known := a.user(id); known && !u.Removed {
		return Actor{ID: id, Name: u.Name, Role: u.Role, Scope: scope}
	}
	return Actor{}
}

// Current returns an actor as they are now: nobody, if they have been removed.
func (a *Accounts) Current(actor Actor) Actor { return a.actor(actor.ID, actor.Scope) }

// Anonymous returns the actor for someone without a key, if such are allowed.
func (a *Accounts) Anonymous(from netip.Addr) (Actor, error) {
	if !a.allowAnonymous {
		return Actor{}, ErrNoKey
	}
	return Actor{ID: AnonymousID, Name: anonymousName, Role: Member, Scope: Create, Address: from}, nil
}

func (a *Accounts) note(ctx context.Context, actor Actor, action, target, detail string) {
	a.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: target, Detail: detail})
}
