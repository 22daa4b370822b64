package api

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errUnreadableForm = fault.Define1[string]("unreadable-form", fault.Malformed,
		"the form cannot be read ({why:100}); percent-encode longURL")
	errUnknownFormField = fault.Define1[string]("unknown-form-field", fault.InvalidField,
		"unknown or repeated field {name:60q}; if it is part of the URL, percent-encode longURL")
	errNoLinksInBody    = fault.Define("no-links-in-body", fault.InvalidField, "the body must be {\"links\":[...]}")
	errRequestTooLarge  = fault.Define1[string]("request-too-large", fault.TooLarge, "{why}")
	errMalformedRequest = fault.Define1[string]("malformed-request", fault.Malformed, "{why}")
	errInvalidRequest   = fault.Define1[string]("invalid-request", fault.InvalidField, "{why}")
	errBodyCutShort     = fault.Define("body-cut-short", fault.Malformed,
		"the body did not arrive in full; send it again")
	errBatchTooHeavy = fault.Define2[int, int]("batch-too-heavy", fault.TooLarge,
		"a batch holds at most {rows} rows and {mebibytes} MiB; split it")
	errTwoIdempotencyKeys = fault.Define("two-idempotency-keys", fault.InvalidField,
		"the Idempotency-Key header and idempotencyKey differ; send one of them")
	errNoSuchRoute = fault.Define3[string, string, string]("no-such-route", fault.NotFound,
		"there is no route {method} {path:100q}; {prefix}/openapi.json lists them")
)
