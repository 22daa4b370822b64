package results

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errNoLinkColumn = fault.Define1[string]("no-link-column", fault.InvalidField,
		"no column holds short links of {baseURL}; if they start further down, name their column with --column")
	errTooManyLinkColumns = fault.Define1[int]("too-many-link-columns", fault.TooLarge,
		"more than {max} columns hold short links; name some of them with --column")
	errNotOwnLink = fault.Define1[string]("not-own-link", fault.InvalidField,
		"{text:200q} is not one of your links here, so its clicks are unknown")
	errBadOnly = fault.Define("bad-only", fault.InvalidField, "--only must be clicked, unclicked, converted, unconverted or clicked-unconverted")
)
