package page

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchPage        = fault.Define("no-such-page", fault.NotFound, "there is no such page")
	ErrFormFromElsewhere = fault.Define("form-from-elsewhere", fault.Forbidden,
		"this form was sent from another site")
	errFormTooLarge = fault.Define1[int]("form-too-large", fault.TooLarge,
		"the form is larger than {kibibytes} KiB, or cannot be read")
	errFormTooOld = fault.Define("form-too-old", fault.Conflict,
		"this page was opened too long ago, so nothing was done; check the form, and send it again")
	errSignInToGoOn = fault.Define("sign-in-to-go-on", fault.Unauthorized,
		"your sign-in has ended; sign in again, and you will find what you typed")
	errLeftTeam = fault.Define("left-team", fault.Forbidden,
		"this form was for a team that you are no longer in, so nothing was done")
)
