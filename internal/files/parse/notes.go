package parse

import (
	"duan/internal/lib/fault"
)

// The notes on a whole file. Their names are stable.
var (
	noteDayFirst = fault.DefineNote2[string, int]("day-first",
		"Dates have the day first, as {date:40q} in row {row} shows.")
	noteMonthFirst = fault.DefineNote2[string, int]("month-first",
		"Dates have the month first, as {date:40q} in row {row} shows.")
)
