package jobs

import "duan/internal/lib/fault"

// The causes of this package's errors. Their names are stable.
var (
	errTooManyFiles = fault.Define("too-many-files", fault.TooLarge,
		"this server holds as many files as it can; remove one of yours, or try later")
	errTooManyOwnFiles = fault.Define1[int]("too-many-own-files", fault.Conflict,
		"you have {max} files here, which is the most; download what you need of one, and remove it")
	errOwnFilesTooLarge = fault.Define1[int]("own-files-too-large", fault.TooLarge,
		"your files here would take more than {mebibytes} MiB; remove one of them")
	errNoSuchJob = fault.Define("no-such-job", fault.NotFound,
		"there is no such job here; a job is kept for a day, and only on the server that took its file")
	errJobBusy = fault.Define("job-busy", fault.Conflict,
		"this file is being worked on, so nothing was changed; wait for that to end, or stop it")
)

var (
	noteQueued   = fault.DefineNote("job-queued", "Waiting for other files to finish; this one then starts by itself.")
	noteHeldBack = fault.DefineNote("job-held-back",
		"No links were made yet, since your changes need another look. Check what is shown, and then make the links.")
	noteCheckCutShort = fault.DefineNote("job-check-cut-short",
		"The check was stopped before its end, and made no links. Check the file again.")
	noteCountCutShort = fault.DefineNote("job-count-cut-short", "The count was stopped before its end. Count again.")
	noteStopped       = fault.DefineNote2[int, int]("job-stopped",
		"You stopped this after at least {done} of {rows} rows. The links that were made work. "+
			"Run it again to finish; no link is made twice.")
	noteInterrupted = fault.DefineNote2[int, int]("job-interrupted",
		"The server stopped after at least {done} of {rows} rows. The links that were made work. "+
			"Run it again to finish; no link is made twice.")
	noteFailedPartway = fault.DefineNote2[int, int]("job-failed-partway",
		"This failed after at least {done} of {rows} rows. The links that were made work. "+
			"Run it again to finish; no link is made twice.")
)
