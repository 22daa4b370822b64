package sessions

import (
	"context"
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, current Session) error {
	return s.changeSignIns(ctx, current.ID, func(r *signInRecord) error {
		r.Sessions = slices.DeleteFunc(r.Sessions, func(t ticket) bool { return t.Hash == current.hash })
		return nil
	})
}

// SignOutUser ends all of a user's sessions and their sign-in link, and clears their
// password and any identity that they have connected. Their keys go on working.
// A member may do this to themselves.
func (s *Service) SignOutUser(ctx context.Context, actor accounts.Actor, nameOrID string) error {
	user, err := s.accounts.ActFor(ctx, actor, nameOrID)
	if err != nil {
		return err
	}
	if err := s.clearSignIns(ctx, user.ID); err != nil {
		return err
	}
	s.note(ctx, actor, "user.sign-out", user.Name, "")
	return nil
}

// clearSignIns leaves an empty record, since FirstLoginLink takes a missing one
// for a first start.
func (s *Service) clearSignIns(ctx context.Context, user link.Owner) error {
	return s.changeSignIns(ctx, user, func(r *signInRecord) error {
		*r = signInRecord{}
		return nil
	})
}

// dropRevoked removes from r whatever depends on a key that has been revoked.
// Doing that at each use leaves no gap between a revocation and its effect.
func (s *Service) dropRevoked(ctx context.Context, r *signInRecord) error {
	ids := []string{r.PasswordKey, r.ConnectedKey, r.Link.Key}
	for _, session := range r.Sessions {
		ids = append(ids, session.Key)
	}
	slices.Sort(ids)
	ids = slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return id == "" })
	revoked, err := s.keys.Revoked(ctx, ids)
	if err != nil {
		return err
	}
	if revoked[r.PasswordKey] {
		r.PasswordHash = ""
		r.PasswordKey = ""
	}
	if revoked[r.ConnectedKey] {
		r.Connected = ""
		r.ConnectedKey = ""
	}
	if revoked[r.Link.Key] {
		r.Link = ticket{}
	}
	r.Sessions = slices.DeleteFunc(r.Sessions, func(t ticket) bool { return revoked[t.Key] })
	return nil
}
