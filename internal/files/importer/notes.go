package importer

import (
	"duan/internal/lib/fault"
)

// The notes on a whole file. Their names are stable.
var (
	formatEmpty = fault.DefineNote("format-empty", "an empty file")
	formatJSON  = fault.DefineNote("format-json", "JSON")
	formatDump  = fault.DefineNote("format-dump", "a SQL dump of YOURLS")
)

// The notes on a file to import.
var (
	noteNoLinks = fault.DefineNote("no-links",
		"Warning: the file is empty of links, so there is nothing to import. If you expected some, export it again.")
	noteLinksMissing = fault.DefineNote2[int, int]("links-missing",
		"Warning: the file holds {links} of the {total} links that it says there are. "+
			"The rest are missing; save and import the other pages too.")
	notePagesMissing = fault.DefineNote2[int, int]("pages-missing",
		"Warning: the file holds {pages} of the {total} pages that it says there are. "+
			"The rest are missing; save and import them too.")
	noteNextPageMissing = fault.DefineNote("next-page-missing",
		"Warning: the file says that another page of links follows. The rest are missing; save and import the other pages too.")
	noteIgnored = fault.DefineNote1[string]("columns-ignored",
		"These columns or members are ignored: {names}.")
	noteLimitsNotInFile = fault.DefineNote1[string]("limits-not-in-file",
		"{product}'s CSV does not hold passwords, expiry or visit limits, so links that had them come in without; "+
			"set those again after the import.")
	noteVisitsUnknown = fault.DefineNote("used-visits-unknown",
		"Some links have a limit on visits, and the file does not say how many they have had, so they start from 0.")
	noteQueriesForwarded = fault.DefineNote("queries-forwarded",
		"Shlink forwards a visit's query unless told not to, so these links have forwardQuery on.")
	noteHostsMerged = fault.DefineNote2[string, string]("hosts-merged",
		"Links of {hosts} will be merged into the default domain, {domain}, where the first of each code wins. "+
			"To keep a host apart, add it as a domain before you import.")
	noteDomainsMissing = fault.DefineNote1[string]("domains-missing",
		"Warning: this service lacks {domains}, so those links will be refused. Add each as a domain, and import again.")
)

// The notes on one imported link.
var (
	noteStatusStops = fault.DefineNote1[string]("status-stops", "its status was {status:40}, so it is disabled")
	noteCellStops   = fault.DefineNote2[string, string]("cell-stops", "{name:40} is {text:40q}, so it is disabled")
	noteNeverStarts = fault.DefineNote1[string]("never-starts",
		"it is not valid until {time}, which is too late for it ever to work, so it is disabled")
	noteNoLongerPermanent = fault.DefineNote1[int]("no-longer-permanent",
		"browsers would remember its {status} redirect and skip its routing, so it gets a temporary one")
	noteRulesNotInFile = fault.DefineNote("rules-not-in-file",
		"it has redirect rules in Shlink which the file lacks, so every visitor gets its default destination")
	noteClicksLeftOut    = fault.DefineNote1[*fault.Error]("clicks-left-out", "{why}, so they are left out")
	noteFieldLeftOut     = fault.DefineNote1[*fault.Error]("field-left-out", "{why}; the link comes in without it")
	noteCreatedNow       = fault.DefineNote1[string]("created-now", "the creation time {text:40q} is not a date, so it is now")
	noteClickTimeLeftOut = fault.DefineNote1[string]("click-time-left-out", "the time of a click, {text:40q}, is not a date, so it is left out")
)
