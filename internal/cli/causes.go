package cli

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errInputNotUTF8 = fault.Define("input-not-utf8", fault.InvalidURL,
		"the URL is not valid UTF-8; convert the input to UTF-8")
)
