package jobs

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooManyFiles = fault.Define("too-many-files", fault.TooLarge,
		"this server holds as many files as it can; remove one of yours, or try later")
	errNoSuchJob = fault.Define("no-such-job", fault.NotFound,
		"there is no such job here; a job is kept for a day, and only on the server that took its file")
)
