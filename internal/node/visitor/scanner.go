package visitor

import (
	"strings"

	"duan/internal/node/networks"
	"duan/internal/store/tally"
)

// signOfScanner returns what shows that a visit with a browser's user agent is no person's, or "".
// Mail gateways and carriers open links so, seconds after delivery.
//
// Taking a person for a scanner is the worse mistake, since their click then drops out of every
// result. So each sign leaves out whatever people also do.
func (c *Classifier) signOfScanner(clues *Clues, a *agent, use networks.Use, who *Identity) tally.Sign {
	namesLanguage, wantsPage := clues.AcceptLanguage != "", strings.Contains(clues.Accept, "text/html")
	switch {
	case use == networks.MailFilter:
		return tally.FromMailFilter
	case use == networks.DataCentre && (!namesLanguage || !wantsPage || !mayBeOnVPN(clues, a)):
		return tally.FromDataCentre
	case !namesLanguage && !wantsPage:
		return tally.MissingHeaders
	case clues.Customer != "" && c.sweeps.note(who, use, clues.Customer, c.config.Now()):
		return tally.Sweep
	}
	return ""
}

// mayBeOnVPN reports whether a visit from a data centre is more like a person's than a scanner's.
// Scanners mostly pose as a desktop browser, and come from no page.
func mayBeOnVPN(clues *Clues, a *agent) bool {
	return a.app != "" || a.device == "mobile" || a.device == "tablet" || clues.Referrer != ""
}
