package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
)

// chooseOwner gives a new link to its team, or else to the actor.
func (c *Creator) chooseOwner(ctx context.Context, actor accounts.Actor, l *link.Link, team string) (err error) {
	l.Owner = actor.Place()
	if team != "" {
		if l.Owner, err = c.accounts.TeamID(ctx, actor, team); err != nil {
			return err
		}
	}
	if l.Owner != actor.ID {
		l.Maker = actor.ID
		if err := actor.MayChange(l.Owner); err != nil {
			return err
		}
	}
	if !c.domains.IsOpenTo(actor, l.Owner, l.Domain) {
		return errDomainIsTeams.New(l.Domain).In("domain")
	}
	return nil
}
