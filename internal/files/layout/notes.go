package layout

import (
	"duan/internal/lib/fault"
)

// The notes on a sheet to shorten.
var (
	noteHeaderGuessed = fault.DefineNote1[int]("header-guessed",
		"Row {row} is taken for the header, and gets no link; if it is data, pass --no-header.")
	noteNoHeaderGuessed = fault.DefineNote1[int]("no-header-guessed",
		"Row {row} is taken for data; if it is a header, pass --header.")
)
