package shares

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchShare = fault.Define("no-such-share", fault.NotFound,
		"there is no such shared page; it may have expired or been removed")
	errShareNeedsOneTarget = fault.Define("share-needs-one-target", fault.InvalidField,
		"give either code, with any domain, or campaign, with any owner")
	errShareExpiryPast = fault.Define("share-expiry-past", fault.InvalidField,
		"expiresAt must be in the future, and before the year 9000")
	errTooManyShares = fault.Define1[int]("too-many-shares", fault.InvalidField,
		"a user can have {max} shared pages; remove some")
)
