package results

import (
	"duan/internal/lib/fault"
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
