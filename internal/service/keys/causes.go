package keys

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errBadScope    = fault.Define("bad-scope", fault.InvalidField, "scope must be full, write, create or read")
	errTooManyKeys = fault.Define1[int]("too-many-keys", fault.Conflict,
		"a user has at most {max} keys; have one revoked first")
	errNoSuchKey = fault.Define("no-such-key", fault.NotFound,
		"there is no key with that id; `duan key list` shows them")
	errKeyExpiryPast = fault.Define("key-expiry-past", fault.InvalidField, "the key would have expired already")
	errKeyExpired    = fault.Define("key-expired", fault.Unauthorized, "this key has expired; make a new one")
	errUnknownKey    = fault.Define("unknown-key", fault.Unauthorized, "this key is not known, or has been revoked")
)
