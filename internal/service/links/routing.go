package links

import (
	"slices"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

// CleanRoutes treats the destinations of rules, and a fallback, as destination treats
// a longURL. It replaces the rules, since requests may share them.
func (c *Checker) CleanRoutes(rules *link.Rules, fallbackURL *string) (err error) {
	if err := rules.CheckCount(); err != nil {
		return err
	}
	clean := slices.Clone(*rules)
	for i := range clean {
		if clean[i].LongURL, err = c.Destination(clean[i].LongURL); err != nil {
			return link.InRule(i, err)
		}
	}
	*rules = clean
	if *fallbackURL = strings.TrimSpace(*fallbackURL); *fallbackURL == "" {
		return nil
	}
	if *fallbackURL, err = c.Destination(*fallbackURL); err != nil {
		return inFallback(err)
	}
	return nil
}

func inFallback(err error) error {
	why := fault.Explain(err)
	return errBadFallback.New(why).Like(why).In("fallbackURL")
}

// set checks the settings of a new link, and applies them.
func (c *Checker) set(l *link.Link, settings link.Settings) error {
	if err := c.CleanRoutes(&settings.Rules, &settings.FallbackURL); err != nil {
		return err
	}
	return l.Set(settings, c.rules.Redirect)
}

// MayRepoint reports whether a link's destinations can be changed.
func (c *Checker) MayRepoint(l *link.Link) bool { return c.rules.Mutable || l.CanRepoint() }

// applyRoutes is link.Apply, with the checks on a change of rules or fallback.
func (c *Checker) applyRoutes(l *link.Link, edit link.Edit) error {
	old := *l
	if err := c.CleanRoutes(&edit.Rules.Value, &edit.FallbackURL.Value); err != nil {
		return err
	}
	if err := l.Apply(&edit); err != nil {
		return err
	}
	if link.SameRoutes(&old.Options, &l.Options) {
		return c.refuseBannedRoutes(&old, l)
	}
	if !c.MayRepoint(l) && old.Routes().FallbackURL != l.Routes().FallbackURL {
		return ErrDestinationFixed.New().In("fallbackURL")
	}
	if !c.MayRepoint(l) {
		return ErrDestinationFixed.New().In("rules")
	}
	l.Replaced = ""
	return c.refuseBannedRoutes(&old, l)
}

// refuseBannedRoutes refuses a banned URL in a link's routing, unless the link had
// it before: a link that has been banned can still be edited.
func (c *Checker) refuseBannedRoutes(old, l *link.Link) error {
	if l.Routing == nil {
		return nil
	}
	isNewAndBanned := func(url string) bool {
		return c.bans.MatchURL(url) != 0 && !slices.Contains(slices.Collect(old.Destinations()), url)
	}
	for i, rule := range l.Routing.Rules {
		if isNewAndBanned(rule.LongURL) {
			return link.InRule(i, errDestinationBanned.New())
		}
	}
	if isNewAndBanned(l.Routing.FallbackURL) {
		return inFallback(errDestinationBanned.New())
	}
	if image := l.Routing.Card.Image; image != old.Routes().Card.Image && c.bans.MatchURL(image) != 0 {
		return errDestinationBanned.New().In("card.image")
	}
	return nil
}

// describeRepointing returns a change of destinations as the audit log shows it. Each
// URL is a word of its own, so that an erasure finds it.
func describeRepointing(old, now *link.Link) string {
	var parts []string
	if old.LongURL != now.LongURL {
		parts = append(parts, Excerpt(old.LongURL)+" to "+Excerpt(now.LongURL))
	}
	if !link.SameRoutes(&old.Options, &now.Options) {
		before, after := old.OtherDestinations(), now.OtherDestinations()
		parts = append(parts, "rules or fallback changed")
		if removed := without(before, after); len(removed) > 0 {
			parts = append(parts, "removed "+Excerpts(removed))
		}
		if added := without(after, before); len(added) > 0 {
			parts = append(parts, "added "+Excerpts(added))
		}
	}
	return strings.Join(parts, "; ")
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(url string) bool { return slices.Contains(some, url) })
}

// Excerpts is Excerpt for several URLs.
// Excerpts is Excerpt for several URLs.
func Excerpts(urls []string) string {
	const most = 4000
	var text strings.Builder
	for _, url := range urls {
		if text.Len() > most {
			text.WriteString("…")
			break
		}
		text.WriteString(Excerpt(url) + " ")
	}
	return strings.TrimSpace(text.String())
}
