package parse

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errBadFileZone = fault.Define1[string]("bad-file-zone", fault.InvalidField,
		"--tz: {zone:60q} is not an IANA time zone, such as Europe/Paris")
	errBadDateOrder    = fault.Define("bad-date-order", fault.InvalidField, "--date-order must be dmy, mdy or ymd")
	errMixedDateOrders = fault.Define4[string, int, string, int]("mixed-date-orders", fault.InvalidField,
		"the date {dayFirst:80q} in row {dayRow} has its day first, and {monthFirst:80q} in row {monthRow} its month; "+
			"mend one, or say which with --date-order dmy, mdy or ymd")
	errAmbiguousDate = fault.Define2[string, int]("ambiguous-date", fault.InvalidField,
		"the date {date:80q} in row {row} can be read in more than one way; say which with --date-order dmy, mdy or ymd")
	errBadDate = fault.Define1[string]("bad-date", fault.InvalidField,
		"{text:40q} is not a date; write it like 2030-01-31 or 2030-01-31 18:00")
	errExpiryTooEarly = fault.Define1[string]("expiry-too-early", fault.InvalidField,
		"the expiry {text:40q} is before 1971; leave it empty for none")
	errSeveralURLs = fault.Define1[string]("several-urls", fault.InvalidField,
		"the cell holds more than one URL, or other text before it ({text:80q}); give each URL a row of its own")
	errPlaceholder = fault.Define1[string]("placeholder-for-url", fault.InvalidField,
		"{text:40q} is not a URL; if it is meant as one, start it with https://")
	errHyperlinkDiffers = fault.Define2[string, string]("hyperlink-differs", fault.InvalidField,
		"the cell shows {shown:300} but links to {target:300}; remove its hyperlink, or mend one of the two")
	errRowWithoutURL        = fault.Define("row-without-url", fault.InvalidField, "the row has no URL")
	errHyperlinkFromFormula = fault.Define("hyperlink-from-formula", fault.InvalidField,
		"a formula works out where this hyperlink goes, and the file does not hold the result; "+
			"put the URL in a cell of its own, or use --template")
)
