package transfer

import "duan/internal/lib/fault"

// What an import says of one link. The names are stable.
var (
	noteOwnerAdded      = fault.DefineNote1[string]("owner-added", "its owner {owner} was added as a member, with no key")
	noteTeamAdded       = fault.DefineNote1[string]("team-added", "its team {team} was added, with no members")
	noteBannedHere      = fault.DefineNote("banned-here", "a ban on this service stops it")
	noteOnDefaultDomain = fault.DefineNote1[string]("on-default-domain",
		"{domain:80q} is not one of this service's domains, so it is on the default one")
	noteTitleCut        = fault.DefineNote1[int]("title-cut", "its title was cut to {max} characters")
	noteTagCut          = fault.DefineNote1[int]("tag-cut", "a tag was cut to {max} characters")
	noteTagsDropped     = fault.DefineNote1[int]("tags-dropped", "only its first {max} tags were kept")
	noteWasBanned       = fault.DefineNote("was-banned", "it was banned, so it is disabled")
	notePasswordMissing = fault.DefineNote("password-missing",
		"it had a password that the export lacks, so it is disabled; set one, and enable it")
)
