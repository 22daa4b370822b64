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
	errFormTooOld = fault.Define("form-too-old", fault.Conflict,
		"this page was opened too long ago, so nothing was done; check the form, and send it again")
	errSignInToGoOn = fault.Define("sign-in-to-go-on", fault.Unauthorized,
		"your sign-in has ended; sign in again, and you will find what you typed")
	errPasswordAgain = fault.Define("password-again", fault.InvalidField,
		"the password was not kept; type it again, or choose to go on without it")
	errPasswordSetAndRemoved = fault.Define("password-set-and-removed", fault.InvalidField,
		"either type a new password or remove the old one, not both")
	errExpirySetAndRemoved = fault.Define("expiry-set-and-removed", fault.InvalidField,
		"either choose a new expiry or remove the old one, not both")
	errEditConflict = fault.Define("edit-conflict", fault.Conflict,
		"nothing was saved, since a field that you changed was also changed after you opened this page")
	errNoTagTyped      = fault.Define("no-tag-typed", fault.InvalidField, "type one or more tags first")
	errNoFileChosen    = fault.Define("no-file-chosen", fault.InvalidField, "choose a file first")
	errNotAWholeNumber = fault.Define("not-a-whole-number", fault.InvalidField, "this must be a whole number")
)

// The causes of errors in the routing form.
var (
	errNotAPercent = fault.Define1[string]("not-a-percent", fault.InvalidField,
		"{text:40q} is not a number; write the percent like 50 or 12.5")
	errNotAQuery = fault.Define1[string]("not-a-query", fault.InvalidField,
		"{text:40q} is not a query; write it like from=poster&size=a4, with each name once")
	errUTMNeedsWeb = fault.Define("utm-needs-web", fault.InvalidField,
		"UTM parameters work only with an http or https destination")
	errLeftTeam = fault.Define("left-team", fault.Forbidden,
		"this form was for a team that you are no longer in, so nothing was done")
)
