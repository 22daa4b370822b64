package abuse

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooManyBans = fault.Define1[int]("too-many-bans", fault.TooLarge,
		"a batch holds at most {max} bans; split it")
	errNoSuchBan = fault.Define("no-such-ban", fault.NotFound,
		"there is no ban with that id; `duan ban list` shows them")
	errReportedHasNoHost = fault.Define("reported-has-no-host", fault.InvalidField,
		"this destination has no host; ban it by url")
	errReportedHasSeveral = fault.Define("reported-has-several", fault.InvalidField,
		"this link has several destinations; give the one to ban as the target")
	errTargetNotReported = fault.Define1[string]("target-not-reported", fault.InvalidField,
		"{target:q} is not one of this report's destinations")
	errTargetWithoutReach = fault.Define("target-without-reach", fault.InvalidField,
		"only a ban by url, host or user takes a target")
	errChooseAuthor = fault.Define1[string]("choose-author", fault.InvalidField,
		"give the user to ban as the target: one of {users}")
	errBanReachesOthers = fault.Define1[string]("ban-reaches-others", fault.Conflict,
		"this also stops any link that {user} made or repointed and that a team or another user has")
	errBadReach          = fault.Define("bad-reach", fault.InvalidField, "by must be code, url, host or user")
	errBanNeedsOneTarget = fault.Define("ban-needs-one-target", fault.InvalidField,
		"a ban names exactly one of host, url, code (with its domain) and user")
	errBanNotAShortURL = fault.Define("ban-not-a-short-url", fault.InvalidField,
		"that is not one of this service's short URLs; to ban a destination, use url")
	errBanMatchesNoLink = fault.Define1[string]("ban-matches-no-link", fault.NotFound,
		"no link has the code {code:q}, so this ban stops nothing now; it keeps that code from being used")
	errBanOnPublicSuffix = fault.Define1[string]("ban-on-public-suffix", fault.Conflict,
		"{host} is shared by many unrelated sites, and this ban stops them all; lift it if that was not meant")
	errImpossibleCode = fault.Define("impossible-code", fault.InvalidField, "no link can have that code")
)
