package files

import (
	"duan/internal/lib/fault"
)

// The notes on a whole file. Their names are stable.
var (
	NoteOtherSheets = fault.DefineNote1[string]("other-sheets",
		"The other sheets, {sheets:1000}, are left as they are; --sheet chooses.")
)

// The notes on a sheet to shorten.
var (
	NoteTableNotExtended = fault.DefineNote1[string]("table-not-extended",
		"The new columns lie outside the table {range}. Resize it to take them in before you sort, "+
			"or rows will be parted from their links.")
	noteRateSeconds = fault.DefineNote2[string, int]("rate-seconds-left",
		"Waiting for the rate limit of {rate} new links; about {seconds} s left. An admin's key has no limit.")
	noteRateMinutes = fault.DefineNote2[string, int]("rate-minutes-left",
		"Waiting for the rate limit of {rate} new links; about {minutes} minutes left. An admin's key has no limit.")
	NoteWaiting = fault.DefineNote1[*fault.Error]("waiting-to-retry", "Waiting to try again: {why}")
)
