package accounts

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"

	"duan/internal/link"
)

// Person returns a user as the store has them now, and whether they can sign in.
func (a *Accounts) Person(ctx context.Context, id link.Owner) (_ User, exists bool, err error) {
	r, err := a.find(ctx, idText(id))
	if err != nil {
		return User{}, false, err
	}
	return r.User, r.isPerson(), nil
}

// MadeBySignOn reports whether a first sign-on made a user.
func (a *Accounts) MadeBySignOn(id link.Owner) bool { return a.owners.get(id).SignsOn }

// Discard removes a user whom AddBySignOn made in vain.
func (a *Accounts) Discard(ctx context.Context, id link.Owner) error {
	return a.changeOwner(ctx, id, func(r *ownerRecord) error {
		r.Removed = true
		return nil
	})
}

// FollowRole gives a user the role that the provider's groups say. The last admin stays one.
func (a *Accounts) FollowRole(ctx context.Context, id link.Owner, role Role) error {
	user := a.owners.get(id)
	if role == "" || role == user.Role {
		return nil
	}
	err := a.setRole(ctx, Actor{Name: user.Name}, user, role)
	if errLastAdmin.Is(err) {
		return nil
	}
	return err
}

// AddBySignOn adds a member with the first name that can be used. If that is taken, it gets an ending.
func (a *Accounts) AddBySignOn(ctx context.Context, names []string) (User, error) {
	name := "user"
	for _, offered := range names {
		if clean, err := cleanName(fmt.Sprintf("%.*s", MaxName-10, offered)); err == nil {
			name = clean
			break
		}
	}
	var err error
	for _, ending := range []string{"", "-2", "-3", "-" + strings.ToLower(rand.Text()[:8])} {
		r := &ownerRecord{User: User{Name: name + ending, Role: Member}, SignsOn: true}
		if err = a.addOwner(ctx, r); !errNameTaken.Is(err) {
			return r.User, err
		}
	}
	return User{}, err
}
