package shorten

import (
	"duan/internal/lib/fault"
)

// The notes on a sheet to shorten.
var (
	noteRowsAboveHeader = fault.DefineNote1[int]("rows-above-header",
		"Row {row} is the header; the rows above it are left as they are.")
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
	noteRowWithoutID = fault.DefineNote("row-without-id", "its id is empty, so its link carries none")
	noteIDsGuessed   = fault.DefineNote1[string]("ids-guessed",
		"Customers are told apart by the column {heading:80q}; --id-column names another, and --ignore none.")
	noteNoIDs = fault.DefineNote("no-ids",
		"No column has customers' ids, so each row is its own person, and one that is edited counts as new; --id-column names one.")
	noteLinkShared = fault.DefineNote1[string]("link-shared",
		"an earlier release gave {shortURL:200} to other rows too, so a click counts for them all")
	noteLocalHost = fault.DefineNote1[string]("local-host",
		"Warning: the links are on {host}, which customers cannot open from outside. Before you send them, start the server with --base-url.")
)
