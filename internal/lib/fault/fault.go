// Package fault is errors that are safe to show, under stable names.
package fault

import (
	"errors"
	"fmt"
	"time"
)

// Reason is the stable name of a kind of failure. Programs depend on these.
type Reason string

// The reasons for which duan refuses a request.
const (
	InvalidURL   Reason = "invalid-url"
	InvalidAlias Reason = "invalid-alias"
	InvalidField Reason = "invalid-field"
	Malformed    Reason = "malformed"
	AliasTaken   Reason = "alias-taken"
	Conflict     Reason = "conflict"
	Banned       Reason = "banned"
	Immutable    Reason = "immutable"
	Unauthorized Reason = "unauthorized"
	Forbidden    Reason = "forbidden"
	NotFound     Reason = "not-found"
	TooLarge     Reason = "too-large"
	RateLimited  Reason = "rate-limited"
	Unavailable  Reason = "unavailable"
)

// Error is a failure that is safe to show to whoever made the request.
type Error struct {
	Reason Reason
	// Detail names the cause and says what to do.
	Detail string
	// Field is the JSON name of the field at fault, if there is one.
	Field      string
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Detail }

// Errorf returns an Error with a formatted detail.
func Errorf(reason Reason, format string, args ...any) *Error {
	return &Error{Reason: reason, Detail: fmt.Sprintf(format, args...)}
}

// In blames a field, and returns e.
func (e *Error) In(field string) *Error {
	e.Field = field
	return e
}

// Explain returns the Error in err's chain. Any other error comes from the
// store or the machine; its text is for the log, and users get Unavailable.
func Explain(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	return &Error{
		Reason:     Unavailable,
		Detail:     "the store is not answering or is full; try again shortly",
		RetryAfter: time.Second,
	}
}

// Is reports whether err is a failure for the given reason.
func Is(err error, reason Reason) bool {
	return err != nil && Explain(err).Reason == reason
}

// BadCursor is the error for a cursor that cannot be read.
func BadCursor() *Error {
	return Errorf(InvalidField, "cursor is not one that this service gave; send a page's `next` as it is").In("cursor")
}
