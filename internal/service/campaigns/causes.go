package campaigns

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchCampaign = fault.Define1[string]("no-such-campaign", fault.NotFound,
		"no link is in the campaign {name:80q}")
	errCampaignOfSeveral = fault.Define1[string]("campaign-of-several", fault.InvalidField,
		"several users have a campaign {name:80q}; say whose with owner")
	errTooManyClickers = fault.Define1[int]("too-many-clickers", fault.InvalidField,
		"more than {max} people have clicked; run `duan results --only unclicked` on your sheet instead")

	errNoSuchShare = fault.Define("no-such-share", fault.NotFound,
		"there is no such shared page; it may have expired or been removed")
	errShareNeedsOneTarget = fault.Define("share-needs-one-target", fault.InvalidField,
		"give either code, with any domain, or campaign, with any owner")
	errShareExpiryPast = fault.Define("share-expiry-past", fault.InvalidField,
		"expiresAt must be in the future, and before the year 9000")
	errTooManyShares = fault.Define1[int]("too-many-shares", fault.InvalidField,
		"a user can have {max} shared pages; remove some")
)
