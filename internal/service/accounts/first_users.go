package accounts

import (
	"context"
	"errors"
	"slices"
	"time"

	"duan/internal/store"
)

// roster is how format 1 keeps all its users, in one record. It is left as it is.
type roster struct {
	Users []ownerRecord `json:"users"`
}

func loadRoster(ctx context.Context, records store.Records) (roster, error) {
	return store.LoadOrZero[roster](ctx, records, store.KindSystem, "users")
}

// FirstStart returns when a store's first users were made, or zero if they are yet to be.
func FirstStart(ctx context.Context, records store.Records) (time.Time, error) {
	admin, err := store.Load[ownerRecord](ctx, records, store.KindOwner, ownerName(AdminID))
	if !errors.Is(err, store.ErrNotFound) {
		return admin.CreatedAt, err
	}
	old, err := loadRoster(ctx, records)
	if err != nil || len(old.Users) == 0 {
		return time.Time{}, err
	}
	return old.Users[0].CreatedAt, nil
}

// addFirstUsers gives a new store its two users, or each user of format 1 a record.
// Any number of nodes may do so at once. The list of admins comes last, and marks the end.
func (a *Accounts) addFirstUsers(ctx context.Context) error {
	_, err := a.records.GetRecord(ctx, store.KindSystem, adminsName)
	if !errors.Is(err, store.ErrNotFound) {
		return err
	}
	old, err := loadRoster(ctx, a.records)
	if err != nil {
		return err
	}
	users := old.Users
	if len(users) == 0 {
		now := a.now().UTC()
		users = []ownerRecord{
			{User: User{ID: AdminID, Name: adminName, Role: Admin, CreatedAt: now}},
			{User: User{ID: AnonymousID, Name: AnonymousName, Role: Member, CreatedAt: now}},
		}
	}
	var admins adminList
	records := make([]store.Record, len(users))
	for i, u := range users {
		if records[i], err = store.Encode(store.KindOwner, ownerName(u.ID), u); err != nil {
			return err
		}
		if u.isAdmin() {
			admins.IDs = append(admins.IDs, u.ID)
		}
	}
	for some := range slices.Chunk(records, 1000) {
		if err := a.records.AddRecords(ctx, some); err != nil {
			return err
		}
	}
	list, err := store.Encode(store.KindSystem, adminsName, admins)
	if err != nil {
		return err
	}
	return a.records.AddRecords(ctx, []store.Record{list})
}
