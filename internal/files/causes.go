package files

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errTooManyRows = fault.Define1[int]("too-many-rows", fault.TooLarge,
		"the file has more than {max} rows; split it")
	ErrNoGoodRow = fault.Define1[*fault.Error]("no-good-row", fault.InvalidField,
		"no row can be given a link. In the first, {why}")
	ErrFileEmpty = fault.Define("file-empty", fault.InvalidField, "the file has no rows")
)
