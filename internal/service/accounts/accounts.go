package accounts

import (
	"context"
	"errors"
	"net/netip"
	"sync"
	"time"

	"duan/internal/lib/password"
	"duan/internal/lib/seal"
	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/node/ratelimit"
	"duan/internal/store"
	"duan/internal/store/audit"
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
	// SealKey seals the keys for YOURLS's clients, and is the same on every node.
	SealKey [32]byte
	// NoPasswords leaves sign-on and sign-in links as the ways into the dashboard.
	NoPasswords bool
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
	noPasswords    bool
	cutOff         func() bool
	now            func() time.Time

	// adminKey is zero unless Config.AdminKey was set.
	adminKey keyHash
	owners   *directory
	sealer   seal.Sealer

	mu       sync.RWMutex
	byHash   map[keyHash]*liveKey
	byID     map[string]*liveKey
	unsealed map[string]string // by id
	local    localKey
	watchers []func()
}

// DashboardURL returns what sign-in links start with, less /-/.
func (a *Accounts) DashboardURL() string { return a.dashboardURL }

// Open loads the accounts, and makes the user admin if the store is new. With an
// AdminKey it also brings that user back, as the way back in.
func Open(ctx context.Context, config Config) (*Accounts, error) {
	sealer, err := seal.New(config.SealKey)
	if err != nil {
		return nil, err
	}
	a := &Accounts{
		records:        config.Records,
		feed:           config.Feed,
		audit:          config.Audit,
		limits:         config.Limits,
		hasher:         config.Hasher,
		dashboardURL:   config.DashboardURL,
		allowAnonymous: config.AllowAnonymous,
		noPasswords:    config.NoPasswords,
		owners:         &directory{ownerIndex: newOwnerIndex()},
		cutOff:         config.CutOff,
		now:            config.Now,
		byHash:         make(map[keyHash]*liveKey),
		byID:           make(map[string]*liveKey),
		sealer:         sealer,
		unsealed:       make(map[string]string),
	}
	if config.AdminKey != "" {
		a.adminKey = hashKey(config.AdminKey)
	}
	if err := a.addFirstUsers(ctx); err != nil {
		return nil, err
	}
	if err := a.feed.Follow(ctx, changelog.Users, a.refreshOwners); err != nil {
		return nil, err
	}
	if err := a.feed.Follow(ctx, changelog.Keys, a.refreshKeys); err != nil {
		return nil, err
	}
	// After a handover, bringing the user back would take the links from their heir.
	if admin := a.owners.get(AdminID); config.AdminKey != "" && !admin.isAdmin() && admin.Heir == 0 {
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
	return a.AuthenticateAsLastKnown(ctx, key, from)
}

// AuthenticateAsLastKnown also answers while the node cannot reach the store, when a key may
// have been revoked unseen. It is for the metrics, which matter most at such a time.
func (a *Accounts) AuthenticateAsLastKnown(ctx context.Context, key string, from netip.Addr) (Actor, error) {
	if key == "" {
		return Actor{}, ErrNoKey
	}
	actor, live := a.identify(key)
	if err := a.limits.Key(ctx, from, key, actor.ID != 0); err != nil {
		return Actor{}, err
	}
	if actor.ID == 0 {
		return Actor{}, errUnknownKey.New()
	}
	if actor.confined && a.owners.get(actor.Team).Removed {
		return Actor{}, errTeamOfKeyRemoved.New(a.Name(actor.Team))
	}
	if actor.confined && actor.RoleIn(actor.Team) == "" {
		return Actor{}, errNotInTeam.New(a.Name(actor.Team))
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
	if live.team != 0 && actor.ID != 0 {
		actor = actor.confinedTo(live.team)
	}
	// Replacing the data folder's key must not cost its operator their password.
	if hash != a.local.hash {
		actor.keyID = live.id
	}
	return actor, live
}

// actor returns the zero Actor for a user who has been removed.
func (a *Accounts) actor(id link.Owner, scope Scope) Actor {
	if u := a.owners.get(id); u.isUser() {
		return Actor{ID: id, Name: u.Name, Role: u.Role, Scope: scope, owners: a.owners}
	}
	return Actor{}
}

// confinedTo returns the actor as a team's key makes them. Such a key has no admin's powers.
func (a Actor) confinedTo(team link.Owner) Actor {
	a.Team = team
	a.Role = Member
	a.confined = true
	return a
}

// Current returns an actor as they are now: nobody, if they have been removed.
func (a *Accounts) Current(actor Actor) Actor {
	current := a.actor(actor.ID, actor.Scope)
	if actor.confined {
		return current.confinedTo(actor.Team)
	}
	current.Team = actor.Team
	return current
}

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

// OnChange has watch called after each change to the users or the keys, before
// whoever made the change on this node is answered. It must change neither.
func (a *Accounts) OnChange(watch func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.watchers = append(a.watchers, watch)
}

func (a *Accounts) changed() {
	a.mu.RLock()
	watchers := a.watchers
	a.mu.RUnlock()
	for _, watch := range watchers {
		watch()
	}
}
