package audit

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errNoSuchEvent = fault.Define2[string, string]("no-such-event", fault.NotFound,
		"there is no {kind} with the id {id:40q}")
)
