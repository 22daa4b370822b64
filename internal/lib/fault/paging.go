package fault

var (
	errBadCursor = Define("bad-cursor", InvalidField,
		"cursor is not one that this service gave; send a page's `next` as it is")
	errBadLimit = Define1[int]("bad-limit", InvalidField, "limit must be from 1 to {max}")
)

// BadCursor is the error for a list's cursor that cannot be read.
func BadCursor() *Error { return errBadCursor.New().In("cursor") }

// BadLimit is the error for a list's limit that is out of range.
func BadLimit(most int) *Error { return errBadLimit.New(most).In("limit") }
