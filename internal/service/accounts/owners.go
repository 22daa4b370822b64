package accounts

import (
	"context"
	"errors"
	"fmt"
	"strconv"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/store"
)

// maxOwners counts teams and removed users too.
const maxOwners = 1_000_000

func ownerName(id link.Owner) string { return fmt.Sprintf("%010d", id) }

func readOwners(records []store.Record, put func(*ownerRecord)) error {
	for _, record := range records {
		if record.Version == 0 {
			continue
		}
		r, err := store.Decode[ownerRecord](record)
		if err != nil {
			return err
		}
		r.version = record.Version
		put(&r)
	}
	return nil
}

func (a *Accounts) readOwnersAfter(ctx context.Context, id link.Owner, put func(*ownerRecord)) error {
	query := store.RecordQuery{Kind: store.KindOwner, After: ownerName(id)}
	return store.Pages(ctx, a.records, query, func(page []store.Record) error { return readOwners(page, put) })
}

// readNewOwners learns of those whom other nodes have just added.
func (a *Accounts) readNewOwners(ctx context.Context) error {
	return a.readOwnersAfter(ctx, a.owners.last(), a.owners.put)
}

func (a *Accounts) rereadOwners(ctx context.Context, names []string) error {
	if len(names) == 0 {
		return nil
	}
	records, err := a.records.GetRecords(ctx, store.KindOwner, names)
	if err != nil {
		return err
	}
	// This comes second, so that the directory has no gap before any of those.
	if err := a.readNewOwners(ctx); err != nil {
		return err
	}
	return readOwners(records, a.owners.put)
}

// refreshOwners is the changelog.Follower of users and teams.
func (a *Accounts) refreshOwners(ctx context.Context, names []string) error {
	defer a.changed()
	if names != nil {
		return a.rereadOwners(ctx, names)
	}
	index := newOwnerIndex()
	if err := a.readOwnersAfter(ctx, 0, index.put); err != nil {
		return err
	}
	a.owners.replace(index)
	return nil
}

// candidates returns the owners, removed ones too, that a name or an id may mean.
func (a *Accounts) candidates(nameOrID string) []link.Owner {
	if id, err := strconv.ParseInt(nameOrID, 10, 64); err == nil && idText(link.Owner(id)) == nameOrID {
		return []link.Owner{link.Owner(id)}
	}
	return a.owners.lookingLike(nameOrID)
}

// findInMemory returns the user or team with a name or id, from memory. If none has it
// now, that is the last who had it, or else nobody.
func (a *Accounts) findInMemory(nameOrID string) *ownerRecord {
	found, best := nobody, -1
	for _, id := range a.candidates(nameOrID) {
		r := a.owners.get(id)
		// A store of format 1 can hold names that look alike. Each is found by its own spelling.
		fit := 0
		if r.exists() {
			fit = 1
		}
		if r.exists() && link.Fold(r.Name) == link.Fold(nameOrID) {
			fit = 2
		}
		if fit > best || fit == 0 && best == 0 {
			found, best = r, fit
		}
	}
	return found
}

// find is like findInMemory, but first reads the latest from the store.
func (a *Accounts) find(ctx context.Context, nameOrID string) (*ownerRecord, error) {
	if err := a.readNewOwners(ctx); err != nil {
		return nil, err
	}
	var names []string
	for _, id := range a.candidates(nameOrID) {
		names = append(names, ownerName(id))
	}
	if err := a.rereadOwners(ctx, names); err != nil {
		return nil, err
	}
	return a.findInMemory(nameOrID), nil
}

// Owner returns the user or team with a name or id. If none has it now, that is the
// last who had it, since their links remain.
func (a *Accounts) Owner(ctx context.Context, nameOrID string) (link.Owner, error) {
	r, err := a.find(ctx, nameOrID)
	if err != nil {
		return 0, err
	}
	if r == nobody {
		return 0, noUser(nameOrID)
	}
	return r.ID, nil
}

// Name returns an owner's name, even if they have been removed.
func (a *Accounts) Name(owner link.Owner) string { return a.owners.get(owner).Name }

// IsTeam reports whether an owner is a team, or was one.
func (a *Accounts) IsTeam(owner link.Owner) bool { return a.owners.get(owner).IsTeam }

// addOwner gives r its id and time, and stores it.
func (a *Accounts) addOwner(ctx context.Context, r *ownerRecord) (err error) {
	if r.Name, err = cleanName(r.Name); err != nil {
		return err
	}
	for {
		// The id comes first: an owner who arrives after it takes the id, and so is noticed.
		if err := a.readNewOwners(ctx); err != nil {
			return err
		}
		r.ID = a.owners.last() + 1
		r.CreatedAt = a.now().UTC()
		if r.ID > maxOwners {
			return errTooManyUsers.New(maxOwners)
		}
		holder, err := a.find(ctx, r.Name)
		if err != nil {
			return err
		}
		if holder.exists() || Appearance(r.Name) == adminName {
			return errNameTaken.New(r.Name).In("name")
		}
		record, err := store.Encode(store.KindOwner, ownerName(r.ID), *r)
		if err != nil {
			return err
		}
		err = a.feed.Publish(ctx, ownerChange(r.ID), func(ctx context.Context) error { return a.records.PutRecord(ctx, record) })
		if !errors.Is(err, store.ErrConflict) {
			return err
		}
	}
}

func ownerChange(id link.Owner) changelog.Change {
	return changelog.Change{Topic: changelog.Users, Names: []string{ownerName(id)}}
}

func (a *Accounts) changeOwner(ctx context.Context, id link.Owner, change func(*ownerRecord) error) error {
	return a.feed.Publish(ctx, ownerChange(id), func(ctx context.Context) error {
		_, err := store.Modify(ctx, a.records, store.KindOwner, ownerName(id), func(r *ownerRecord) error {
			if r.ID == 0 {
				return noUser(idText(id))
			}
			return change(r)
		})
		return err
	})
}
