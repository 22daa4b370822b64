package layout

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errAmbiguousHeader = fault.Define1[int]("ambiguous-header", fault.InvalidField,
		"row {row} could be a header or data; say which with --header or --no-header")
	errTwoColumnsForField = fault.Define3[string, string, Field]("two-columns-for-field", fault.InvalidField,
		"both column {first} and column {second} could be the {field}; rename one, or name it in --ignore")
	errRowWiderThanHeader = fault.Define2[int, int]("row-wider-than-header", fault.InvalidField,
		"the row has {cells} cells and the header has {headings}; put quotes around a cell that holds the separator")
	errNoSuchColumn = fault.Define3[string, string, string]("no-such-column", fault.InvalidField,
		"{flag}: there is no column {column:q}{headings}")
	errTwoURLColumns = fault.Define2[string, string]("two-url-columns", fault.InvalidField,
		"both column {first} and column {second} could hold the URLs; say which with --column")
	ErrNoURLColumn = fault.Define1[string]("no-url-column", fault.InvalidField,
		"no column holds URLs; name one with --column, or build them with --template{headings}")
)
