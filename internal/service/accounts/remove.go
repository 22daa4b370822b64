package accounts

import (
	"context"

	"duan/internal/link"
)

// RemoveUser removes a user, their keys and their sign-ins. Their links go on working,
// and pass to the user or team that giveTo names, if it is set. The links of a user
// who was removed earlier can be handed over in the same way.
func (a *Accounts) RemoveUser(ctx context.Context, actor Actor, nameOrID, giveTo string) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	user, err := a.find(ctx, nameOrID)
	if err != nil {
		return err
	}
	if user.IsTeam || user.ID == AnonymousID || !a.isRemovable(user, giveTo) {
		return noUser(nameOrID)
	}
	if err := a.checkOneIsMeant(nameOrID, user, giveTo); err != nil {
		return err
	}
	if err := a.removeOwner(ctx, actor, user, giveTo, "user.remove"); err != nil {
		return err
	}
	return a.endAccess(ctx, user.ID)
}

// RemoveTeam is RemoveUser for a team. The keys that act in it stop working.
func (a *Accounts) RemoveTeam(ctx context.Context, actor Actor, nameOrID, giveTo string) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	team, err := a.find(ctx, nameOrID)
	if err != nil {
		return err
	}
	if !team.IsTeam || !a.isRemovable(team, giveTo) {
		return noTeam(nameOrID)
	}
	if err := a.checkOneIsMeant(nameOrID, team, giveTo); err != nil {
		return err
	}
	return a.removeOwner(ctx, actor, team, giveTo, "team.remove")
}

// isRemovable reports whether an owner exists, or has left links that nobody holds.
func (a *Accounts) isRemovable(r *ownerRecord, giveTo string) bool {
	return r.exists() || r != nobody && giveTo != "" && !a.owners.get(a.owners.holder(r.ID)).exists()
}

// checkOneIsMeant refuses a handover by name that could also mean someone who had the
// name earlier, and whose links nobody holds.
func (a *Accounts) checkOneIsMeant(nameOrID string, found *ownerRecord, giveTo string) error {
	for _, id := range a.candidates(nameOrID) {
		other := a.owners.get(id)
		if other.ID != found.ID && other.Removed && other.IsTeam == found.IsTeam && a.isRemovable(other, giveTo) {
			return errNameWasReused.New(idText(found.ID), idText(other.ID))
		}
	}
	return nil
}

func (a *Accounts) removeOwner(ctx context.Context, actor Actor, leaver *ownerRecord, giveTo, action string) error {
	heir, err := a.findHeir(ctx, leaver, giveTo)
	if err != nil {
		return err
	}
	if leaver.isAdmin() {
		if err := a.delistAdmin(ctx, leaver.ID); err != nil {
			return err
		}
	}
	err = a.changeOwner(ctx, leaver.ID, func(r *ownerRecord) error {
		r.Removed = true
		r.Teams = nil
		if heir != nobody {
			r.Heir = heir.ID
		}
		return nil
	})
	if err != nil {
		return err
	}
	detail := ""
	if heir != nobody {
		detail = "links given to " + heir.Name
	}
	a.note(ctx, actor, action, leaver.Name, detail)
	return nil
}

func (a *Accounts) findHeir(ctx context.Context, leaver *ownerRecord, giveTo string) (*ownerRecord, error) {
	if giveTo == "" {
		return nobody, nil
	}
	heir, err := a.find(ctx, giveTo)
	if err == nil && (!heir.exists() || heir.ID == leaver.ID || heir.ID == AnonymousID) {
		return nil, errNoSuchHeir.New(giveTo).In("giveTo")
	}
	return heir, err
}

// endAccess removes a user's password, sign-ins, sign-in link and keys.
func (a *Accounts) endAccess(ctx context.Context, user link.Owner) error {
	for _, revoke := range a.revokers {
		if err := revoke(ctx, user); err != nil {
			return err
		}
	}
	return nil
}

// Leaver is a removed user or team whose links nobody holds.
type Leaver struct {
	ID   link.Owner
	Name string
}

// Leavers returns the newest of such users, or of such teams. Removing one again hands the links over.
func (a *Accounts) Leavers(actor Actor, teams bool, limit int) (leavers []Leaver) {
	for id := a.owners.last(); id > AnonymousID && len(leavers) < limit && actor.MayAdminister() == nil; id-- {
		if r := a.owners.get(id); r.Removed && r.Heir == 0 && r.IsTeam == teams {
			leavers = append(leavers, Leaver{ID: id, Name: r.Name})
		}
	}
	return leavers
}
