package bulk

import "duan/internal/lib/fault"

// The notes on a whole file. Their names are stable.
var (
	formatEmpty = fault.DefineNote("format-empty", "an empty file")
	formatJSON  = fault.DefineNote("format-json", "JSON")
	formatDump  = fault.DefineNote("format-dump", "a SQL dump of YOURLS")

	noteDayFirst = fault.DefineNote2[string, int]("day-first",
		"Dates have the day first, as {date:40q} in row {row} shows.")
	noteMonthFirst = fault.DefineNote2[string, int]("month-first",
		"Dates have the month first, as {date:40q} in row {row} shows.")
	noteOtherSheets = fault.DefineNote1[string]("other-sheets",
		"The other sheets, {sheets:1000}, are left as they are; --sheet chooses.")
)

// The notes on a sheet to shorten.
var (
	noteRowsAboveHeader = fault.DefineNote1[int]("rows-above-header",
		"Row {row} is the header; the rows above it are left as they are.")
	noteHeaderGuessed = fault.DefineNote1[int]("header-guessed",
		"Row {row} is taken for the header, and gets no link; if it is data, pass --no-header.")
	noteNoHeaderGuessed = fault.DefineNote1[int]("no-header-guessed",
		"Row {row} is taken for data; if it is a header, pass --header.")
	noteColumnsNotShown = fault.DefineNote1[int]("columns-not-shown",
		"Only the first {max} columns are shown; the others are ignored.")
	noteZone = fault.DefineNote1[string]("zone-of-times",
		"Times that name no zone are in {zone}, and a date lasts to its end.")
	noteDressedNumber = fault.DefineNote3[string, string, int]("dressed-number",
		"{column:80} is {value:80q} in row {row}, and goes into the URL just so. If it is a plain number, save it as one.")
	noteWordAmongNumbers = fault.DefineNote2[string, string]("word-among-numbers",
		"{column:80} is {value:80q} where other rows have a number, and goes into the URL just so")
	noteTotalsRow      = fault.DefineNote1[string]("totals-row", "it starts with {label:q}, and gets a link like any other row")
	noteColumnsApplied = fault.DefineNote1[string]("columns-applied",
		"Links take settings from {headings:1000}; to only copy a column, name it in --ignore.")
	noteChannelsOverrule = fault.DefineNote1[string]("channels-overrule",
		"--channels is used in place of the column {heading:80q}.")
	noteTableNotExtended = fault.DefineNote1[string]("table-not-extended",
		"The new columns lie outside the table {range}. Resize it to take them in before you sort, "+
			"or rows will be parted from their links.")
	noteColumnRefilled = fault.DefineNote1[string]("column-refilled",
		"Column {column} is from an earlier run, and is filled anew; to leave it as it is, name it in --ignore.")
	noteColumnKept = fault.DefineNote1[string]("column-kept",
		"The column {heading:80q} does not hold these rows' links from this service, so it is left as it is.")
	noteLinkChanged = fault.DefineNote2[string, string]("link-changed",
		"it had {oldURL:200}, and now gets {newURL:200}; the old link is left as it is")
	noteLinkKept = fault.DefineNote1[string]("link-kept",
		"it keeps {shortURL:200}, though that link's title, tags or limits are not the row's; "+
			"empty the cell for a new link")
	noteColumnRenewed = fault.DefineNote2[string, string]("column-renewed",
		"Column {column} has links of the campaign {campaign:80q}. Its rows get new ones, and the old go on working.")
	noteCampaignNotSet = fault.DefineNote1[*fault.Error]("campaign-not-set",
		"The links are put in no campaign, and the name only tells this run from others: {why}")
	noteOutsideCampaign = fault.DefineNote1[string]("outside-campaign",
		"it keeps {shortURL:200}, which is older than campaigns and so is outside the campaign; "+
			"to make new links in it, add --id-column, or --distinct under a new name")
	noteRowWithoutID = fault.DefineNote("row-without-id", "its id is empty, so its link carries none")
	noteRateSeconds  = fault.DefineNote2[string, int]("rate-seconds-left",
		"Waiting for the rate limit of {rate} new links; about {seconds} s left. An admin's key has no limit.")
	noteRateMinutes = fault.DefineNote2[string, int]("rate-minutes-left",
		"Waiting for the rate limit of {rate} new links; about {minutes} minutes left. An admin's key has no limit.")
	noteWaiting = fault.DefineNote1[*fault.Error]("waiting-to-retry", "Waiting to try again: {why}")
)

// The notes on a sheet that gets its clicks.
var (
	noteZoneOfClicks = fault.DefineNote2[string, string]("zone-of-clicks",
		"The times of clicks are in {zone}, which is now {offset}; --tz chooses.")
	noteClicksRefreshed = fault.DefineNote1[string]("clicks-refreshed",
		"Columns {columns} are from an earlier run, and are filled anew.")
	noteColumnNotCounted = fault.DefineNote1[string]("column-not-counted",
		"Column {column} holds few or none of this service's links, so it gets no clicks; --column chooses.")
	noteNewWorkbook = fault.DefineNote("new-workbook",
		"Since rows are left out, the result has only this sheet, with values in place of formulas.")
	noteRowWithDeletedLink = fault.DefineNote("row-with-deleted-link",
		"a link of it was deleted or erased, so it is not listed as unclicked; if its customer asked to be forgotten, remove the row")
	noteRowWithoutLink = fault.DefineNote("row-without-link", "it has no short link, so it is neither clicked nor unclicked")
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
