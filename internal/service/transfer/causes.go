package transfer

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errImportTooLarge = fault.Define2[int, int]("import-too-large", fault.TooLarge,
		"an import holds at most {max} links, and this one has {count}; split it")
	errCodeDeleted = fault.Define1[string]("code-deleted", fault.AliasTaken,
		"the code {code:q} was deleted here, and is never given out again")
	errCodeTaken = fault.Define1[string]("code-taken", fault.AliasTaken,
		"the code {code:q} is taken by a link to somewhere else, which is left as it is")
	errRecordWithoutCode = fault.Define("record-without-code", fault.InvalidAlias,
		"the link has no code; for a domain's root, use --home-url")
	errCodeNotServable = fault.Define1[*fault.Error]("code-not-servable", fault.InvalidAlias,
		"its code cannot be served here: {why}")
	errClicksOutOfRange = fault.Define("clicks-out-of-range", fault.InvalidField,
		"clicks and usedVisits must be from 0 to 2^53")
	errNotAUser = fault.Define1[string]("not-a-user", fault.Conflict,
		"{name:80q} is a user in the file, and a team here; rename it in the file, or name it as the link's team")
	errNotATeam = fault.Define1[string]("not-a-team", fault.Conflict,
		"{name:80q} is a team in the file, and a user here; rename it in the file")
)
