package banlist

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errBadBanHost = fault.Define1[*fault.Error]("bad-ban-host", fault.InvalidField,
		"{why}, with no scheme, port or path")
	errBanPrefixTooLong = fault.Define1[int]("ban-prefix-too-long", fault.InvalidField,
		"a banned prefix has at most {max} bytes; a shorter one covers this too")
)
