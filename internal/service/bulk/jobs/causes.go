package jobs

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooManyFiles = fault.Define("too-many-files", fault.TooLarge,
		"this server holds as many files as it can; remove one of yours, or try later")
	errOwnFilesTooLarge = fault.Define1[int]("own-files-too-large", fault.TooLarge,
		"your files here would take more than {mebibytes} MiB; remove one of them")
	errNoSuchJob = fault.Define("no-such-job", fault.NotFound,
		"there is no such job here; a job is kept for a day, and only on the server that took its file")
)

var noteQueued = fault.DefineNote("job-queued", "Waiting for other files to finish; this one then starts by itself.")
