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
func (c *Classifier) signOfScanner(clues *Clues, a *agent, network networks.Network) tally.Sign {
	namesLanguage, wantsPage := clues.AcceptLanguage != "", strings.Contains(clues.Accept, "text/html")
	lacksHeaders := !namesLanguage && !wantsPage
	switch {
	case clues.Relayed && !lacksHeaders:
		return ""
	case network.Use == networks.MailFilter:
		return tally.FromMailFilter
	case network.Use == networks.DataCentre && (!namesLanguage || !wantsPage || !mayBeOnVPN(clues, a, network)):
		return tally.FromDataCentre
	case lacksHeaders:
		return tally.MissingHeaders
	case clues.Customer != "" && c.sweeps.note(clues, a, network.Use, c.config.Now()):
		return tally.Sweep
	}
	return ""
}

// mayBeOnVPN reports whether a visit from a data centre is more like a person's than a scanner's.
// Scanners mostly pose as a desktop browser, and come from no page.
func mayBeOnVPN(clues *Clues, a *agent, network networks.Network) bool {
	if network.Country == "CN" {
		// People's VPNs lead out of mainland China, while the scanners of its SMS pose as phones.
		return false
	}
	return a.app != "" || a.device == "mobile" || a.device == "tablet" || clues.Referrer != ""
}
