package once

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var errResultUnknown = fault.Define("form-result-unknown", fault.Conflict,
	"this form was sent before, and what came of it is not known; check that before you send it again")
