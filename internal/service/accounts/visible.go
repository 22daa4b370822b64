package accounts

import (
	"context"
	"slices"

	"duan/internal/link"
)

// Owners are the owners that some links are stored under, in order: one user or team, and
// all who have handed their links to that one. nil is every owner.
type Owners []link.Owner

// Has reports whether an owner is among them.
func (o Owners) Has(owner link.Owner) bool {
	_, found := slices.BinarySearch(o, owner)
	return o == nil || found
}

// Each returns the values for a store's queries, in which 0 is every owner.
func (o Owners) Each() []link.Owner {
	if o == nil {
		return []link.Owner{0}
	}
	return o
}

// Only returns the owner if there is just one, and otherwise 0.
func (o Owners) Only() link.Owner {
	if len(o) != 1 {
		return 0
	}
	return o[0]
}

// Visible returns the owners that an actor's filter names, or else Actor.Owners. A member
// gets the same refusal for another user as for an unknown name, and so learns no names.
func (a *Accounts) Visible(ctx context.Context, actor Actor, whose link.Whose) (Owners, error) {
	if whose.Team == "" && whose.Owner == "" {
		return actor.Owners(), nil
	}
	var team link.Owner
	if whose.Team != "" {
		var err error
		if team, err = a.TeamID(ctx, actor, whose.Team); err != nil {
			return nil, err
		}
	}
	if whose.Owner == "" {
		return a.owners.holdings(team), nil
	}
	if whose.Owner == link.AllOwners && actor.Role == Admin {
		if team != 0 {
			return nil, errOwnerAndTeam.New().In("owner")
		}
		return nil, nil
	}
	owner, err := a.find(ctx, whose.Owner)
	switch {
	case err != nil:
		return nil, err
	case !actor.Sees(owner.ID):
		return nil, errNotYourLinks.New().In("owner")
	case owner == nobody:
		return nil, errNoSuchUser.New(whose.Owner).In("owner")
	case team != 0 && a.owners.holder(owner.ID) != team:
		return nil, errOwnerAndTeam.New().In("owner")
	}
	return a.owners.holdings(owner.ID), nil
}

// Holder is whose some links are now.
type Holder struct {
	ID   link.Owner
	Name string
	// Team is the name again if it is a team's, and otherwise empty.
	Team string
	// RemovedID is ID again if the holder has been removed, and otherwise 0.
	RemovedID link.Owner
}

// Holder returns who has the links that are stored under an owner.
func (a *Accounts) Holder(owner link.Owner) Holder {
	id := a.owners.holder(owner)
	r := a.owners.get(id)
	holder := Holder{ID: id, Name: r.Name}
	if r.IsTeam {
		holder.Team = r.Name
	}
	if r.Removed {
		holder.RemovedID = id
	}
	return holder
}

// Holdings returns the owners that a user's or a team's links are stored under.
func (a *Accounts) Holdings(holder link.Owner) Owners { return a.owners.holdings(holder) }

// Reader returns an actor who can read the links of an owner's holder, and no others.
func (a *Accounts) Reader(owner link.Owner) Actor {
	return Actor{ID: a.owners.holder(owner), Role: Member, Scope: Read, owners: a.owners}
}

// MayHaveWorkedForOthers reports whether others may have links that a user made or changed.
// Past teams are not recorded, so any team counts.
func (a *Accounts) MayHaveWorkedForOthers(user link.Owner) bool {
	r := a.owners.get(user)
	if r.IsTeam || user == AnonymousID {
		return false
	}
	return r.Heir != 0 || r.Role == Admin || len(a.owners.allTeams()) > 0
}
