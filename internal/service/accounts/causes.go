package accounts

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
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
	errKeyNeeded = fault.Define("key-needed", fault.Unauthorized,
		"this needs a key: send the header `Authorization: Bearer KEY`")
	errWrongScope = fault.Define2[Scope, Scope]("wrong-scope", fault.Forbidden,
		"this needs a key with the scope {needed:q}, and this one has {scope:q}")
	errNotYourLinks = fault.Define("not-your-links", fault.Forbidden,
		"only an admin can see another user's links; leave owner out")
	errAdminNeeded = fault.Define("admin-needed", fault.Forbidden, "only an admin may do this")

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
)
