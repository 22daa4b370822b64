package form

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errPasswordAgain = fault.Define("password-again", fault.InvalidField,
		"the password was not kept; type it again, or choose to go on without it")
	errEditConflict = fault.Define("edit-conflict", fault.Conflict,
		"nothing was saved, since a field that you changed was also changed after you opened this page")
	errNotAWholeNumber = fault.Define("not-a-whole-number", fault.InvalidField, "this must be a whole number")
)
