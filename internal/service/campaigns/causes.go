package campaigns

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchCampaign = fault.Define1[string]("no-such-campaign", fault.NotFound,
		"no link is in the campaign {name:80q}")
	errCampaignOfSeveral = fault.Define1[string]("campaign-of-several", fault.InvalidField,
		"several users have a campaign {name:80q}; say whose with owner")
	errBadOrder      = fault.Define("bad-campaign-order", fault.InvalidField, "order must be name, createdAt, lastClickAt, links, clicks or rate")
	errTooManyToSort = fault.Define1[int]("too-many-to-sort", fault.InvalidField,
		"more than {max} campaigns cannot be searched or sorted; list them by name, or those of one owner")
	errTooManyToGroup = fault.Define1[int]("too-many-to-group", fault.InvalidField, "a campaign of more than {max} links cannot be compared")
	errTooManyGroups  = fault.Define1[int]("too-many-groups", fault.InvalidField, "it has more than {max} different values; compare by another column")
	errNoSuchName     = fault.Define2[string, string]("no-such-kept-column", fault.InvalidField,
		"no link of the campaign keeps {name:80q}; it can be compared by {names:1000}, and `duan bulk --keep` keeps more")
	errSameCampaign = fault.Define("same-campaign", fault.InvalidField, "choose another campaign to compare it with")
	errByAndAgainst = fault.Define("by-and-against", fault.InvalidField, "compare either by a column or with another campaign")

	errNoSuchShare = fault.Define("no-such-share", fault.NotFound,
		"there is no such shared page; it may have expired or been removed")
	errShareNeedsOneTarget = fault.Define("share-needs-one-target", fault.InvalidField,
		"give either code, with any domain, or campaign, with any owner")
	errShareExpiryPast = fault.Define("share-expiry-past", fault.InvalidField,
		"expiresAt must be in the future, and before the year 9000")
	errTooManyShares = fault.Define1[int]("too-many-shares", fault.InvalidField,
		"a user can have {max} shared pages; remove some")
)
