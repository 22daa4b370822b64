package sessions

import (
	"context"
	"errors"
	"fmt"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// Identity is someone for whom a provider of single sign-on has vouched.
type Identity struct {
	// Issuer and Subject alone say who it is.
	Issuer, Subject string
	// Names are what a new user may be called, the best first.
	Names []string
	// Role, if set, becomes the user's.
	Role accounts.Role
}

// identityName is the name of an identity's record.
type identityName string

func (i Identity) name() identityName {
	return identityName(hashSecret(fmt.Sprintf("%q %q", i.Issuer, i.Subject)))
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
func (s *Service) SignOn(ctx context.Context, identity Identity) (_ string, err error) {
	name := identity.name()
	record, err := store.Load[identityRecord](ctx, s.records, store.KindIdentity, string(name))
	if errors.Is(err, store.ErrNotFound) {
		record, err = s.addUser(ctx, identity)
	}
	if err != nil {
		return "", err
	}
	user, exists, err := s.accounts.Person(ctx, record.User)
	if err != nil {
		return "", err
	}
	defer func() { s.noteSignIn(ctx, user.ID, "by single sign-on", err) }()
	if !exists {
		return "", errSignOnEnded.New()
	}
	token, err := s.begin(ctx, user.ID, func(r *signInRecord, session *ticket) error {
		if !record.holds(name, r) {
			return errSignOnEnded.New()
		}
		session.BySignOn = true
		if !record.Founded {
			session.Key = r.ConnectedKey
		}
		return nil
	})
	if err != nil {
		return "", err
	}
	return token, s.accounts.FollowRole(ctx, user.ID, identity.Role)
}

// addUser makes the user of an identity that is new.
func (s *Service) addUser(ctx context.Context, identity Identity) (identityRecord, error) {
	user, err := s.accounts.AddBySignOn(ctx, identity.Names)
	if err != nil {
		return identityRecord{}, err
	}
	record, err := store.Modify(ctx, s.records, store.KindIdentity, string(identity.name()), func(r *identityRecord) error {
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
		s.note(ctx, accounts.Actor{Name: user.Name}, "user.add", user.Name, "by single sign-on")
		return record, nil
	}
	// The same person has got there first, in another tab.
	return record, s.accounts.Discard(ctx, user.ID)
}

// Connect lets an identity sign in as a session's user, in place of any that they connected before.
func (s *Service) Connect(ctx context.Context, current Session, identity Identity) error {
	if current.Role == accounts.Admin && identity.Role == accounts.Member {
		return errConnectWouldDemote.New()
	}
	name := identity.name()
	record, err := store.Modify(ctx, s.records, store.KindIdentity, string(name), func(r *identityRecord) error {
		if r.User == current.ID {
			return store.ErrUnchanged
		}
		if err := s.refuseInUse(ctx, name, *r); err != nil {
			return err
		}
		*r = identityRecord{User: current.ID}
		return nil
	})
	if err != nil || record.Founded {
		return err
	}
	err = s.changeSignIns(ctx, current.ID, func(r *signInRecord) error {
		if !r.hasSession(current) {
			return ErrSignedOut
		}
		r.Connected = name
		r.ConnectedKey = current.KeyID
		return nil
	})
	if err != nil {
		return err
	}
	s.note(ctx, current.Actor, "user.connect", current.Name, "")
	return s.accounts.FollowRole(ctx, current.ID, identity.Role)
}

// refuseInUse returns an error if an identity still signs in as the user whom its record names.
func (s *Service) refuseInUse(ctx context.Context, name identityName, record identityRecord) error {
	user, exists, err := s.accounts.Person(ctx, record.User)
	if err != nil || !exists {
		return err
	}
	signIns, err := s.signIns(ctx, user.ID)
	if err == nil && record.holds(name, &signIns) {
		return errIdentityTaken.New(user.Name)
	}
	return err
}
