package accounts

import (
	"context"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Visible returns the owner that an actor's filter names. With no name, that is
// Actor.Owners. A member gets the same refusal for another user as for an unknown
// name, and so learns no names.
func (a *Accounts) Visible(ctx context.Context, actor Actor, name string) (link.Owner, error) {
	if name == "" {
		return actor.Owners(), nil
	}
	owner, err := a.Owner(ctx, name)
	if fault.IsServerSide(err) {
		return 0, err
	}
	if !actor.Sees(owner) {
		return 0, errNotYourLinks.New().In("owner")
	}
	return owner, err
}
