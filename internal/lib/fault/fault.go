// Package fault is errors that are safe to show to users. Each has a cause,
// which has a stable name and carries its values, so that the API, the commands
// and the dashboard can each put it in their own words.
package fault

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"time"
)

// Error is one occurrence of a cause. It never changes once it is made.
type Error struct {
	cause      Name
	reason     Reason
	values     []Value
	detail     string
	field      string
	retryAfter time.Duration
}

// Value is one of the facts that an error carries, such as a limit.
type Value struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Inner is set if the value is itself an error. Text is then its English.
	Inner *Error `json:"-"`
}

// Error says in English what went wrong, and what to do.
func (e *Error) Error() string { return e.detail }

// Cause returns the name of exactly what went wrong.
func (e *Error) Cause() Name { return e.cause }

// Reason returns the kind of failure, which decides the HTTP status.
func (e *Error) Reason() Reason { return e.reason }

// Values returns the facts that the cause's wording names. Do not change them.
func (e *Error) Values() []Value { return e.values }

// Field returns the JSON name of the field at fault, or "".
func (e *Error) Field() string { return e.field }

// RetryAfter returns how long to wait before trying again, or 0.
func (e *Error) RetryAfter() time.Duration { return e.retryAfter }

// In returns a copy of e that blames a field.
func (e *Error) In(field string) *Error {
	blamed := *e
	blamed.field = field
	return &blamed
}

// After returns a copy of e that says when to try again.
func (e *Error) After(wait time.Duration) *Error {
	timed := *e
	timed.retryAfter = wait
	return &timed
}

// Like returns a copy of e with the reason of the error that it tells of.
func (e *Error) Like(inner *Error) *Error {
	alike := *e
	alike.reason = inner.reason
	return &alike
}

// Received is an error as a server sent it. A newer server may name a cause
// that this program does not know.
type Received struct {
	Cause  Name
	Reason Reason
	Values []Value
	Detail string
	Field  string
}

// Err returns the error that the server had.
func (r Received) Err() *Error {
	return &Error{cause: r.Cause, reason: r.Reason, values: r.Values, detail: r.Detail, field: r.Field}
}

var (
	errStoreUnavailable = Define("store-unavailable", Unavailable,
		"the store is not answering or is full; try again shortly")
	errFileFailed = Define("file-failed", Unavailable,
		"the server could not read or write one of its files, and its disk may be full; its log says why")
)

// Explain returns the Error in err's chain. The text of any other error is for the log, and
// users are told where it came from: a file, this program, or else the store.
func Explain(err error) *Error {
	if coded, ok := errors.AsType[*Error](err); ok {
		return coded
	}
	switch {
	case has[*fs.PathError](err), has[*os.LinkError](err):
		return errFileFailed.New().After(time.Second)
	case has[runtime.Error](err), has[*strconv.NumError](err),
		has[*json.MarshalerError](err), has[*json.UnsupportedValueError](err), has[*json.UnsupportedTypeError](err),
		has[*json.SyntaxError](err), has[*json.UnmarshalTypeError](err):
		return errInternal.New()
	}
	return errStoreUnavailable.New().After(time.Second)
}

func has[E error](err error) bool {
	_, found := errors.AsType[E](err)
	return found
}

// Is reports whether err is a failure for the given reason.
func Is(err error, reason Reason) bool {
	return err != nil && Explain(err).reason == reason
}
