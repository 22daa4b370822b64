package batch

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoFilter = fault.Define("no-filter", fault.InvalidField,
		"where names no filter; name one, such as a campaign, or an owner for all of that user's links")
	errBlankFilter = fault.Define1[string]("blank-filter", fault.InvalidField,
		"the filter {filter} has an empty value; give it one, or leave it out")
	errNoSuchStatus = fault.Define1[string]("no-such-status", fault.InvalidField,
		"{status:40q} is not a status; use active, scheduled, disabled, banned, expired, used-up or deleted")
	errCodeOrFilter = fault.Define("code-or-filter", fault.InvalidField,
		"send either where, or a code and perhaps its domain")
	errOtherOwnersMatch = fault.Define1[string]("other-owners-match", fault.Conflict,
		"nothing was erased, since links of other owners match too: {owners}; "+
			"name one owner with --owner, which may be you, or all with --all-owners (\"owner\": \"*\")")
	errNothingToSet = fault.Define("nothing-to-set", fault.InvalidField, "set names nothing to change")
	errSetTwice     = fault.Define2[string, string]("set-twice", fault.InvalidField,
		"{first} and {second} cannot be used together")
	errTagAddedAndRemoved = fault.Define1[string]("tag-added-and-removed", fault.InvalidField,
		"the tag {tag:q} cannot be both added and removed")
	errBlankPrefix         = fault.Define("blank-prefix", fault.InvalidField, "replacePrefix needs both from and to")
	errSyncWithoutCampaign = fault.Define("sync-without-campaign", fault.InvalidField, "name the campaign")
	errNotInCampaign       = fault.Define2[string, string]("not-in-campaign", fault.InvalidField,
		"{shortURL:200} is not a link of the campaign {campaign:80q} in this channel")
	errSyncNeedsRead = fault.Define("sync-needs-read", fault.Forbidden,
		"the customer has a link already that differs or is another user's, and this key can only create; use a full key")
	errFieldFixed = fault.Define1[string]("field-fixed", fault.Immutable,
		"the customer has a link already, and its {setting} can never change; a new campaign makes new links")
	errSyncExpiryPast = fault.Define("new-expiry-past", fault.InvalidField, "the new expiry is in the past")
)
