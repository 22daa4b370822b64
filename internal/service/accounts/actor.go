// Package accounts knows the users and their keys, and says who may do what.
// Keys are stored only as hashes, and each node holds them all in memory.
package accounts

import (
	"net/netip"

	"duan/internal/link"
)

// Role is what a user may do.
type Role string

// The roles. Members see only their own links.
const (
	Admin  Role = "admin"
	Member Role = "member"
)

// Scope is how much of its user's power a key has.
type Scope string

// The scopes.
const (
	Full   Scope = "full"
	Create Scope = "create"
	Read   Scope = "read"
)

// The owners that every store has.
const (
	AdminID     link.Owner = 1
	AnonymousID link.Owner = 2
)

// Actor is who is asking. The zero Actor may do nothing.
type Actor struct {
	ID    link.Owner
	Name  string
	Role  Role
	Scope Scope
	// Address is set only for an anonymous actor, whose rate it limits.
	Address netip.Addr

	// keyID is the stored key that this access depends on, if there is one.
	keyID string
}

// ErrNoKey is the answer to a request that needs a key and has none.
var ErrNoKey = errKeyNeeded.New()

// May returns an error unless the actor's key covers scope.
func (a Actor) May(scope Scope) error {
	switch a.Scope {
	case Full, scope:
		return nil
	case "":
		return ErrNoKey
	}
	return errWrongScope.New(scope, a.Scope)
}

// MayAdminister returns an error unless the actor is an admin with a full key.
func (a Actor) MayAdminister() error {
	if err := a.May(Full); err != nil || a.Role == Admin {
		return err
	}
	return errAdminNeeded.New()
}

// Sees reports whether the actor may know of an owner's links.
func (a Actor) Sees(owner link.Owner) bool { return a.Role == Admin || a.ID == owner }

// Owners returns the owner whose links the actor sees, or 0 for all owners.
func (a Actor) Owners() link.Owner {
	if a.Role == Admin {
		return 0
	}
	return a.ID
}
