package dashboard

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNothingTicked = fault.Define("nothing-ticked", fault.InvalidField, "tick one or more links first")
	errPartlyChanged = fault.Define4[int, int, string, *fault.Error]("partly-changed", fault.Conflict,
		"{done} of {count} links were changed, and then {code} failed: {why}")
	errNoSuchPage        = fault.Define("no-such-page", fault.NotFound, "there is no such page")
	errFormFromElsewhere = fault.Define("form-from-elsewhere", fault.Forbidden,
		"this form was sent from another site")
	errFormTooLarge = fault.Define1[int]("form-too-large", fault.TooLarge,
		"the form is larger than {kibibytes} KiB, or cannot be read")
	errNoFileChosen    = fault.Define("no-file-chosen", fault.InvalidField, "choose a file first")
	errNotAWholeNumber = fault.Define("not-a-whole-number", fault.InvalidField, "this must be a whole number")
)
