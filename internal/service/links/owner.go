package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/service/accounts"
)

// chooseOwner gives a new link to its team, or else to the actor.
func (s *Service) chooseOwner(ctx context.Context, actor accounts.Actor, l *link.Link, team string) (err error) {
	l.Owner = actor.Place()
	if team != "" {
		if l.Owner, err = s.accounts.TeamID(ctx, actor, team); err != nil {
			return err
		}
	}
	if l.Owner != actor.ID {
		l.Maker = actor.ID
		if err := actor.MayChange(l.Owner); err != nil {
			return err
		}
	}
	if !s.domains.IsOpenTo(actor, l.Owner, l.Domain) {
		return errDomainIsTeams.New(l.Domain).In("domain")
	}
	return nil
}

// mayChange refuses a viewer. It also refuses a banned user the links that others made,
// which would go on working for whatever was put in them.
func (s *Service) mayChange(actor accounts.Actor, l *link.Link) error {
	if err := actor.MayChange(l.Owner); err != nil {
		return err
	}
	if actor.Role == accounts.Admin || l.MadeBy() == actor.ID {
		return nil
	}
	if s.bans.Match(&link.Link{Owner: actor.ID}) == banlist.ByOwner {
		return errUserBanned.New()
	}
	return nil
}
