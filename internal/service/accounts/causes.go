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
		"name is missing, or is only a number, which would read as an id, or *, which means everyone")
	errBadRole      = fault.Define("bad-role", fault.InvalidField, "role must be admin or member")
	errNameTaken    = fault.Define1[string]("name-taken", fault.Conflict, "the name {name:q} is taken; choose another")
	errTooManyUsers = fault.Define1[int]("too-many-users", fault.Conflict,
		"a service has at most {max} users and teams, removed ones included")
	errLastAdmin           = fault.Define("last-admin", fault.Conflict, "the last admin cannot be removed or made a member; add another first")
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

	errNoSuchTeam = fault.Define1[string]("no-such-team", fault.NotFound,
		"there is no team {name:80q}; `duan team list` shows them")
	errNotInTeam = fault.Define1[string]("not-in-team", fault.Forbidden,
		"you are not in a team {name:80q}; ask an admin to add you")
	errViewerOnly = fault.Define1[string]("viewer-only", fault.Forbidden,
		"you are a viewer in the team {name:q}, and only its editors may do this")
	errKeyIsForTeam = fault.Define1[string]("key-is-for-team", fault.Forbidden,
		"this key acts only on the links of the team {name:q}")
	errBadTeamRole  = fault.Define("bad-team-role", fault.InvalidField, "role must be editor or viewer")
	errNoSuchMember = fault.Define2[string, string]("no-such-member", fault.NotFound,
		"{user:q} is not in the team {team:q}")
	errTooManyMembers = fault.Define1[int]("too-many-members", fault.Conflict, "a team has at most {max} members")
	errTooManyTeams   = fault.Define1[int]("too-many-teams", fault.Conflict, "a user is in at most {max} teams")
	errOwnerAndTeam   = fault.Define("owner-and-team", fault.InvalidField,
		"a team is the owner of its links, so name an owner or a team, and not both")
	errNameWasReused = fault.Define2[string, string]("name-was-reused", fault.Conflict,
		"two have had this name; in its place give the id {latest} for the latest, or {earlier} for the one who was removed earlier")
	errTeamOfKeyRemoved = fault.Define1[string]("team-of-key-removed", fault.Forbidden,
		"this key was for the team {team:q}, which has been removed; make a new key")
	errNoSuchHeir = fault.Define1[string]("no-such-heir", fault.InvalidField,
		"the links cannot go to {name:80q}; name another user or a team")

	errPasswordsOff = fault.Define("passwords-off", fault.Forbidden,
		"this service has no passwords; use single sign-on, or a sign-in link")
	errSignOnEnded = fault.Define("sign-on-ended", fault.Forbidden,
		"this account no longer signs in here; ask an admin for a sign-in link, and then connect it again")
	errIdentityTaken = fault.Define1[string]("identity-taken", fault.Conflict,
		"this account already signs in as {name:q}; an admin can remove that user, and give you their links")
)
