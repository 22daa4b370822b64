package filepages

import (
	"duan/internal/lib/fault"
)

// The causes of this package's errors. Their names are stable.
var (
	errNoFileChosen = fault.Define("no-file-chosen", fault.InvalidField, "choose a file first")
)
