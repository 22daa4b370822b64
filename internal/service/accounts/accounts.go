// Package accounts knows the users and teams, and says who may do what.
//
// Users and teams are owners: records of one kind, numbered without gaps, and all in every node's
// memory. One is made by creating the record after the last. Whoever succeeds has seen every earlier
// name, and names never change, so no two nodes give out one name or one id. A team's link is stored
// under the team and names its maker, so indexes, counts and reuse treat teams as they do users.
//
// An owner is part of links, counts and digests, so a handover rewrites none of those. The leaver's
// record names an heir, and Visible turns a filter into all the owners that the links are stored under.
// An Actor asks the directory at each check, so a change of teams also holds for work under way.
package accounts

import (
	"context"
	"sync"
	"time"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// Config is what Accounts is made from.
type Config struct {
	Records store.Records
	Feed    *changelog.Feed
	Audit   *audit.Log
	// DashboardURL is what sign-in links start with, less /-/.
	DashboardURL string
	Now          func() time.Time
}

// Accounts is a node's view of the users and teams. It is safe for concurrent use.
type Accounts struct {
	records      store.Records
	feed         *changelog.Feed
	audit        *audit.Log
	dashboardURL string
	now          func() time.Time
	owners       *directory
	// revokers are set while the node starts.
	revokers []func(context.Context, link.Owner) error

	mu       sync.RWMutex
	watchers []func()
}

// DashboardURL returns what sign-in links start with, less /-/.
func (a *Accounts) DashboardURL() string { return a.dashboardURL }

// Open loads the accounts, and makes the user admin if the store is new.
func Open(ctx context.Context, c Config) (*Accounts, error) {
	a := &Accounts{
		records: c.Records, feed: c.Feed, audit: c.Audit, dashboardURL: c.DashboardURL, now: c.Now,
		owners: &directory{ownerIndex: newOwnerIndex()},
	}
	if err := a.addFirstUsers(ctx); err != nil {
		return nil, err
	}
	return a, a.feed.Follow(ctx, changelog.Users, a.refreshOwners)
}

// OnRemoval has revoke end a user's keys or sessions when the user is removed. Call it while the node starts.
func (a *Accounts) OnRemoval(revoke func(ctx context.Context, user link.Owner) error) {
	a.revokers = append(a.revokers, revoke)
}

// ActorOf returns a user as an actor, or the zero Actor if they have been removed.
func (a *Accounts) ActorOf(id link.Owner, scope Scope) Actor {
	if u := a.owners.get(id); u.isUser() {
		return Actor{ID: id, Name: u.Name, Role: u.Role, Scope: scope, owners: a.owners}
	}
	return Actor{}
}

// Current returns an actor as they are now: nobody, if they have been removed.
func (a *Accounts) Current(actor Actor) Actor {
	current := a.ActorOf(actor.ID, actor.Scope)
	if actor.confined {
		return current.ConfinedTo(actor.Team)
	}
	current.Team = actor.Team
	return current
}

func (a *Accounts) note(ctx context.Context, actor Actor, action, target, detail string) {
	a.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: target, Detail: detail})
}

// OnChange has watch called after each change to the users or teams, before
// whoever made the change on this node is answered. It must not change them.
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
