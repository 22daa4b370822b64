package accounts

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"strings"

	"duan/internal/link"
	"duan/internal/store"
)

// Identity is someone for whom a provider of single sign-on has vouched.
type Identity struct {
	// Issuer and Subject alone say who it is.
	Issuer, Subject string
	// Names are what a new user may be called, the best first.
	Names []string
	// Role, if set, becomes the user's.
	Role Role
}

// identityName is the name of an identity's record.
type identityName string

func (i Identity) name() identityName {
	return identityName(hashKey(fmt.Sprintf("%q %q", i.Issuer, i.Subject)))
}

// identityRecord says which user an identity signs in as.
type identityRecord struct {
	User link.Owner `json:"user"`
	// Founded is set if the identity's first sign-on made the user. It then lasts as long as
	// they do. Any other is like a password: it holds while the user's signInRecord names it.
	Founded bool `json:"founded,omitempty"`
}

func (r identityRecord) holds(name identityName, signIns *signInRecord) bool {
	return r.Founded || signIns.Connected == name
}

// SignOn returns the token of a new session. A first sign-on makes a new user, and
// never takes over one who exists.
func (a *Accounts) SignOn(ctx context.Context, identity Identity) (_ string, err error) {
	name := identity.name()
	record, err := store.Load[identityRecord](ctx, a.records, store.KindIdentity, string(name))
	if errors.Is(err, store.ErrNotFound) {
		record, err = a.found(ctx, identity)
	}
	if err != nil {
		return "", err
	}
	user, err := a.find(ctx, recordName(record.User))
	if err != nil {
		return "", err
	}
	defer func() { a.noteSignIn(ctx, user.ID, "by single sign-on", err) }()
	if !user.isPerson() {
		return "", errSignOnEnded.New()
	}
	token, err := a.begin(ctx, user.ID, func(r *signInRecord, session *ticket) error {
		if !record.holds(name, r) {
			return errSignOnEnded.New()
		}
		if !record.Founded {
			session.Key = r.ConnectedKey
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return token, a.followRole(ctx, user, identity.Role)
}

// followRole gives a user the role that the provider's groups say. The last admin stays one.
func (a *Accounts) followRole(ctx context.Context, user *ownerRecord, role Role) error {
	if role == "" || role == user.Role {
		return nil
	}
	err := a.setRole(ctx, Actor{Name: user.Name}, user, role)
	if errLastAdmin.Is(err) {
		return nil
	}
	return err
}

// found makes the user of an identity that is new.
func (a *Accounts) found(ctx context.Context, identity Identity) (identityRecord, error) {
	user, err := a.addUnderFreeName(ctx, identity.Names)
	if err != nil {
		return identityRecord{}, err
	}
	record, err := store.Modify(ctx, a.records, store.KindIdentity, string(identity.name()), func(r *identityRecord) error {
		if r.User != 0 {
			return store.ErrUnchanged
		}
		*r = identityRecord{User: user.ID, Founded: true}
		return nil
	})
	if err != nil {
		return identityRecord{}, err
	}
	if record.User == user.ID {
		a.note(ctx, Actor{Name: user.Name}, "user.add", user.Name, "by single sign-on")
		return record, nil
	}
	// The same person has got there first, in another tab.
	return record, a.changeOwner(ctx, user.ID, func(r *ownerRecord) error {
		r.Removed = true
		return nil
	})
}

// addUnderFreeName adds a member with the first name that can be used. If that is taken, it gets an ending.
func (a *Accounts) addUnderFreeName(ctx context.Context, names []string) (*ownerRecord, error) {
	name := "user"
	for _, offered := range names {
		if clean, err := cleanName(fmt.Sprintf("%.*s", maxName-10, offered)); err == nil {
			name = clean
			break
		}
	}
	var err error
	for _, ending := range []string{"", "-2", "-3", "-" + strings.ToLower(rand.Text()[:8])} {
		r := &ownerRecord{User: User{Name: name + ending, Role: Member}, SignsOn: true}
		if err = a.addOwner(ctx, r); !errNameTaken.Is(err) {
			return r, err
		}
	}
	return nil, err
}

// Connect lets an identity sign in as a session's user, in place of any that they connected before.
func (a *Accounts) Connect(ctx context.Context, s Session, identity Identity) error {
	name := identity.name()
	record, err := store.Modify(ctx, a.records, store.KindIdentity, string(name), func(r *identityRecord) error {
		if r.User == s.ID {
			return store.ErrUnchanged
		}
		if err := a.refuseInUse(ctx, name, *r); err != nil {
			return err
		}
		*r = identityRecord{User: s.ID}
		return nil
	})
	if err != nil || record.Founded {
		return err
	}
	err = a.changeSignIns(ctx, s.ID, func(r *signInRecord) error {
		if !r.hasSession(s) {
			return ErrSignedOut
		}
		r.Connected = name
		r.ConnectedKey = s.keyID
		return nil
	})
	if err != nil {
		return err
	}
	a.note(ctx, s.Actor, "user.connect", s.Name, "")
	return a.followRole(ctx, a.owners.get(s.ID), identity.Role)
}

// refuseInUse returns an error if an identity still signs in as the user whom its record names.
func (a *Accounts) refuseInUse(ctx context.Context, name identityName, record identityRecord) error {
	user, err := a.find(ctx, recordName(record.User))
	if err != nil || !user.exists() {
		return err
	}
	signIns, err := a.signIns(ctx, user.ID)
	if err == nil && record.holds(name, &signIns) {
		return errIdentityTaken.New(user.Name)
	}
	return err
}
