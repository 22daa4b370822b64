package domains

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errBadDomain = fault.Define("bad-domain", fault.InvalidField,
		"host must be a name such as go.example.com, with no scheme, port or path")
	errDomainExists = fault.Define1[string]("domain-exists", fault.Conflict,
		"{domain} is already one of this service's domains")
	errTooManyDomains = fault.Define1[int]("too-many-domains", fault.Conflict,
		"a service has at most {max} domains")
	errNoSuchDomain = fault.Define1[string]("no-such-domain", fault.NotFound,
		"{domain} is not a further domain; `duan domain list` shows them")
	errDomainBeingRemoved = fault.Define1[string]("domain-being-removed", fault.Conflict,
		"someone else is removing {domain} at this moment; look at the list again")
	errDomainHasLinks = fault.Define1[string]("domain-has-links", fault.Conflict,
		"{domain} has links, so it cannot be removed")
	errLandingBanned = fault.Define("landing-banned", fault.Banned, "this address is banned")
)
