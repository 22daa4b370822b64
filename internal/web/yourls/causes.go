package yourls

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSignature = fault.Define("yourls-no-signature", fault.Unauthorized, "send a key of duan's as signature")
	errTimestamp   = fault.Define("yourls-timestamp", fault.Forbidden,
		"Timestamped signatures need a key that was made for YOURLS, as by `duan key add --yourls`, and this one matches none")
	errStaleTimestamp = fault.Define("yourls-stale-timestamp", fault.Forbidden,
		"The timestamp must be in seconds since 1970, and within 12 hours of the server's time")
	errPassword = fault.Define("yourls-password", fault.Forbidden,
		"A username and password are not accepted here; send a key of duan's as signature")
	errJSONP = fault.Define("yourls-jsonp", fault.Malformed,
		"JSONP is not served here; use format=json, from an origin that --cors-origins names")
	errUnknownAction = fault.Define("yourls-unknown-action", fault.Malformed, `Unknown or missing "action" parameter`)
	errMethod        = fault.Define("yourls-method", fault.Malformed, "Use GET, or POST with a form")
	errUnreadable    = fault.Define("yourls-unreadable", fault.Malformed,
		"The parameters cannot be read; percent-encode each value")
	errDeleted      = fault.Define("yourls-deleted", fault.NotFound, "this link is deleted")
	errFormTooLarge = fault.Define1[int]("yourls-form-too-large", fault.TooLarge, "A form has at most {max} bytes")
	errBadNumber    = fault.Define2[string, int]("yourls-bad-number", fault.InvalidField,
		"{parameter} must be a whole number from 0 to {max}")
)
