package links

import (
	"context"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/sitefiles"
	"duan/internal/service/accounts"
)

// Checker holds new links and edits to the operator's rules and the bans. It does no I/O.
type Checker struct {
	rules    *Rules
	site     *link.Site
	files    sitefiles.Files
	apiPaths link.APIPaths
	bans     *banlist.Bans
}

// Destination returns a URL as it is stored, unless no link may lead there.
func (c *Checker) Destination(input string) (string, error) {
	clean, err := link.CleanURL(input, c.rules.Schemes)
	if err != nil {
		return "", err
	}
	if _, own := c.site.Parse(clean); own {
		return "", errAlreadyShort.New().In("longURL")
	}
	return clean, nil
}

// cleanRequest checks the destination, domain, channel and campaign, and copies them into l.
func (c *Checker) cleanRequest(l *link.Link, r *link.Request) (err error) {
	if l.LongURL, err = c.Destination(r.LongURL); err != nil {
		return err
	}
	if l.Domain, err = c.site.Domain(r.Domain); err != nil {
		return err
	}
	if l.Channel, err = link.CleanText("channel", r.Channel, link.MaxLabel); err != nil {
		return err
	}
	l.Campaign, err = link.CleanText("campaign", r.Campaign, link.MaxLabel)
	return err
}

// RefuseServedCode returns an error if the service itself answers at a new link's code.
func (c *Checker) RefuseServedCode(code, field string) error {
	switch {
	case c.files.Takes(code):
		return errCodeIsSiteFile.New(code).In(field)
	case c.apiPaths.Take(code):
		return errCodeIsAPIPath.New(code).In(field)
	}
	return nil
}

// MayChange refuses a viewer. It also refuses a banned user the links that others made,
// which would go on working for whatever was put in them.
func (c *Checker) MayChange(actor accounts.Actor, l *link.Link) error {
	if err := actor.MayChange(l.Owner); err != nil {
		return err
	}
	if actor.Role == accounts.Admin || l.MadeBy() == actor.ID {
		return nil
	}
	if c.bans.Match(&link.Link{Owner: actor.ID}) == banlist.ByOwner {
		return errUserBanned.New()
	}
	return nil
}

// HashFunc returns the hash of a password, or "" for none.
type HashFunc func(ctx context.Context, password string) (string, error)

// Apply checks an edit, and applies it to a link in memory. It calls hashOf only if the edit sets a password.
func (c *Checker) Apply(ctx context.Context, l *link.Link, edit link.Edit, hashOf HashFunc) error {
	if l.Deleted {
		return errLinkDeleted.New()
	}
	if edit.Password.Set {
		hash, err := hashOf(ctx, edit.Password.Value)
		if err != nil {
			return err
		}
		l.PasswordHash = hash
	}
	if edit.LongURL != nil {
		longURL, err := c.Destination(*edit.LongURL)
		if err != nil {
			return err
		}
		if longURL != l.LongURL && !c.MayRepoint(l) {
			return ErrDestinationFixed.New().In("longURL")
		}
		if err := refuseBanned(c.bans.MatchURL(longURL)); err != nil && longURL != l.LongURL {
			return err
		}
		if longURL != l.LongURL {
			l.Replaced = ""
		}
		l.LongURL = longURL
	}
	if edit.Disabled != nil {
		l.Disabled = *edit.Disabled
	}
	return c.applyRoutes(l, edit)
}
