package accounts

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errSignInEnded = fault.Define("sign-in-ended", fault.Unauthorized,
		"this sign-in has ended, or its link has been used or has expired")
	errWrongNameOrPassword = fault.Define("wrong-name-or-password", fault.Unauthorized,
		"the name or the password is wrong")
	errPasswordTooShort = fault.Define1[int]("password-too-short", fault.InvalidField,
		"a password needs at least {min} characters")
	errWrongCurrentPassword = fault.Define("wrong-current-password", fault.Unauthorized,
		"this is not your current password")
	errNoSuchUser = fault.Define1[string]("no-such-user", fault.NotFound,
		"there is no user {name:80q}; `duan user list` shows them")
	errBadUserName = fault.Define("bad-user-name", fault.InvalidField,
		"name is missing, or is only a number, which would read as an id")
	errBadRole      = fault.Define("bad-role", fault.InvalidField, "role must be admin or member")
	errNameTaken    = fault.Define1[string]("name-taken", fault.Conflict, "the name {name:q} is taken; choose another")
	errTooManyUsers = fault.Define1[int]("too-many-users", fault.Conflict,
		"a service has at most {max} users, removed ones included")
	errLastAdmin           = fault.Define("last-admin", fault.Conflict, "the last admin cannot be removed; add another first")
	errOtherUserNeedsAdmin = fault.Define("other-user-needs-admin", fault.Forbidden,
		"only an admin may do this for another user")
	errBadScope    = fault.Define("bad-scope", fault.InvalidField, "scope must be full, create or read")
	errTooManyKeys = fault.Define1[int]("too-many-keys", fault.Conflict,
		"a user has at most {max} keys; have one revoked first")
	errNoSuchKey = fault.Define("no-such-key", fault.NotFound,
		"there is no key with that id; `duan key list` shows them")
	errKeyNeeded = fault.Define("key-needed", fault.Unauthorized,
		"this needs a key: send the header `Authorization: Bearer KEY`")
	errWrongScope = fault.Define2[Scope, Scope]("wrong-scope", fault.Forbidden,
		"this needs a key with the scope {needed:q}, and this one has {scope:q}")
	errNotYourLinks = fault.Define("not-your-links", fault.Forbidden,
		"only an admin can see another user's links; leave owner out")
	errAdminNeeded = fault.Define("admin-needed", fault.Forbidden, "only an admin may do this")
	errUnknownKey  = fault.Define("unknown-key", fault.Unauthorized, "this key is not known, or has been revoked")
)
