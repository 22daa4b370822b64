package accounts

import (
	"cmp"
	"net/netip"

	"duan/internal/link"
)

// Role is what a user may do.
type Role string

// The roles. Members see only their own links, and their teams'.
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
	// Write covers Create and Read, and changes to links and conversions. It gives no way to further access.
	Write Scope = "write"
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
	// Team, if set, is where the actor works unless a request says otherwise: it gets
	// their new links, and their lists cover it.
	Team link.Owner

	// confined is set for a team's key, which acts nowhere but in Team.
	confined bool
	// owners is asked each time, so that a change of teams also holds for work under way.
	owners *directory
	// KeyID is the stored key that this access depends on, if there is one.
	KeyID string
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
	case Write:
		if scope != Full {
			return nil
		}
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

// MayManageAccess returns an error unless the actor may deal with their own keys and sign-ins.
func (a Actor) MayManageAccess() error {
	if err := a.May(Full); err != nil || !a.confined {
		return err
	}
	return errKeyIsForTeam.New(a.owners.get(a.Team).Name)
}

// RoleIn returns what the actor may do in a team, or "" for nothing. An admin edits in all.
func (a Actor) RoleIn(team link.Owner) TeamRole {
	if !a.owners.get(team).isTeam() || a.confined && team != a.Team {
		return ""
	}
	user := a.owners.get(a.ID)
	if user.isAdmin() {
		return Editor
	}
	return user.roleIn(team)
}

// roleOver returns what the actor may do with the links that are stored under an owner.
func (a Actor) roleOver(owner link.Owner) TeamRole {
	holder := a.owners.holder(owner)
	if a.Role == Admin || holder == a.ID && !a.confined {
		return Editor
	}
	return a.RoleIn(holder)
}

// Sees reports whether the actor may know of an owner's links.
func (a Actor) Sees(owner link.Owner) bool { return a.roleOver(owner) != "" }

// MayChange returns an error unless the actor may make and change an owner's links.
// It does not look at the key's scope.
func (a Actor) MayChange(owner link.Owner) error {
	name := a.owners.get(a.owners.holder(owner)).Name
	switch a.roleOver(owner) {
	case Editor:
		return nil
	case Viewer:
		return errViewerOnly.New(name)
	}
	return errNotInTeam.New(name)
}

// Place returns who gets the actor's new links and files: their team, or else they themselves.
func (a Actor) Place() link.Owner { return cmp.Or(a.Team, a.ID) }

// Owners returns the owners whose links the actor's lists cover, unless a filter names others.
func (a Actor) Owners() Owners {
	if a.Role == Admin && a.Team == 0 {
		return nil
	}
	return a.owners.holdings(a.Place())
}

// ConfinedTo returns the actor as a team's key makes them. Such a key has no admin's powers.
func (a Actor) ConfinedTo(team link.Owner) Actor {
	a.Team = team
	a.Role = Member
	a.confined = true
	return a
}
