package accounts

import (
	"context"

	"duan/internal/link"
	"duan/internal/store"
)

const adminsName = "admins"

// adminList names the admins in one record, so that a compare-and-swap keeps one in
// place on any number of nodes. A user is entered after gaining the role, and struck
// out before losing it.
type adminList struct {
	IDs []link.Owner `json:"ids"`
}

func (a *Accounts) listAdmin(ctx context.Context, id link.Owner) error {
	_, err := store.Modify(ctx, a.records, store.KindSystem, adminsName, func(list *adminList) error {
		list.IDs = withID(list.IDs, id)
		return nil
	})
	return err
}

// delistAdmin refuses unless another admin stays.
func (a *Accounts) delistAdmin(ctx context.Context, id link.Owner) error {
	_, err := store.Modify(ctx, a.records, store.KindSystem, adminsName, func(list *adminList) error {
		list.IDs = withoutID(list.IDs, id)
		for _, other := range list.IDs {
			r, err := store.Load[ownerRecord](ctx, a.records, store.KindOwner, ownerName(other))
			if err != nil || r.isAdmin() {
				return err
			}
		}
		return errLastAdmin.New()
	})
	return err
}

// setRole gives a user a role, and logs that if it is a change.
func (a *Accounts) setRole(ctx context.Context, actor Actor, user *ownerRecord, role Role) error {
	if user.Role == Admin && role != Admin {
		if err := a.delistAdmin(ctx, user.ID); err != nil {
			return err
		}
	}
	if user.Role != role {
		err := a.changeOwner(ctx, user.ID, func(r *ownerRecord) error {
			r.Role = role
			return nil
		})
		if err != nil {
			return err
		}
		a.note(ctx, actor, "user.role", user.Name, string(role))
	}
	if role != Admin {
		return nil
	}
	return a.listAdmin(ctx, user.ID)
}

// RestoreAdmin makes the user admin an admin again, as the operator's way back in. If that user was
// removed, it first revokes any keys and sessions that format 1, or a removal cut short, left behind.
// So call it after every OnRemoval.
func (a *Accounts) RestoreAdmin(ctx context.Context) error {
	admin := a.owners.get(AdminID)
	// After a handover, bringing the user back would take the links from their heir.
	if admin.isAdmin() || admin.Heir != 0 {
		return nil
	}
	if admin.Removed {
		if err := a.endAccess(ctx, AdminID); err != nil {
			return err
		}
	}
	err := a.changeOwner(ctx, AdminID, func(r *ownerRecord) error {
		r.Removed = false
		r.Role = Admin
		return nil
	})
	if err != nil {
		return err
	}
	a.note(ctx, a.ActorOf(AdminID, Full), "user.restore", adminName, "by --admin-key")
	return a.listAdmin(ctx, AdminID)
}
