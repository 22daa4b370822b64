package linkpages

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errNothingTicked = fault.Define("nothing-ticked", fault.InvalidField, "tick one or more links first")
	errPartlyChanged = fault.Define4[int, int, string, *fault.Error]("partly-changed", fault.Conflict,
		"{done} of {count} links were changed, and then {code} failed: {why}")
	errPasswordSetAndRemoved = fault.Define("password-set-and-removed", fault.InvalidField,
		"either type a new password or remove the old one, not both")
	errExpirySetAndRemoved = fault.Define("expiry-set-and-removed", fault.InvalidField,
		"either choose a new expiry or remove the old one, not both")
	errNoTagTyped  = fault.Define("no-tag-typed", fault.InvalidField, "type one or more tags first")
	errNotAPercent = fault.Define1[string]("not-a-percent", fault.InvalidField,
		"{text:40q} is not a number; write the percent like 50 or 12.5")
	errNotAQuery = fault.Define1[string]("not-a-query", fault.InvalidField,
		"{text:40q} is not a query; write it like from=poster&size=a4, with each name once")
	errUTMNeedsWeb = fault.Define("utm-needs-web", fault.InvalidField,
		"UTM parameters work only with an http or https destination")
)
