package jobs

import (
	"reflect"
	"time"

	"duan/internal/files"
	"duan/internal/files/results"
	"duan/internal/files/shorten"
	"duan/internal/lib/fault"
)

// Kind is what is done with a file.
type Kind string

// The kinds of job.
const (
	Bulk   Kind = "bulk"
	Import Kind = "import"
	// Clicks adds their clicks to a sheet's short links. It makes nothing, so it has no check.
	Clicks Kind = "clicks"
	// Orders stores a shop's export as conversions.
	Orders Kind = "orders"
)

// State is how far a job has got.
type State string

// The states. A job that is not Busy can be checked again with other options, and run again.
const (
	Reading State = "reading"
	// Incomplete is a job that waits to be told where its links go, or to be checked again.
	Incomplete State = "incomplete"
	Ready      State = "ready"
	Running    State = "running"
	// Stopped is a run that its user or the server's end cut short.
	Stopped State = "stopped"
	Done    State = "done"
	Failed  State = "failed"
)

// Job is a job as it stood at one moment. Nothing that it points to ever changes.
// Its fields are stored under their names, as are those of the types within it.
type Job struct {
	ID, Name  string
	Kind      Kind
	State     State
	CreatedAt time.Time
	// KeptUntil is when the job is removed, unless it is checked or run again.
	KeptUntil time.Time
	// Options holds only Ignore, and the sheet's and dates', for an import.
	Options shorten.Options
	// ClickOptions takes the place of Options for the kind Clicks.
	ClickOptions results.Options
	// Orders is what only that kind has.
	Orders OrdersJob
	// Origin is the same for two jobs only if the second would be a repeat. It may be empty.
	Origin string

	files.Findings
	// Preview is nil for an import, and for a sheet that cannot be read.
	Preview *shorten.Preview
	// Review is nil unless Options have passed the check.
	Review *files.Review
	// Result is that of the last run that reached its end, if any has.
	Result *Result

	RowsDone int
	// Waiting says what holds up a busy job, if anything does.
	Waiting fault.Note
	// Ending says why the last check or run ended sooner than was asked.
	Ending  fault.Note
	Remarks []files.Remark
	Err     *fault.Error
}

// Result is what a run came to.
type Result struct {
	Made, Existing, Failures int
	// Changed are among the existing.
	Changed int
	At      time.Time
	// Campaign is the one that the run's links are in, if any.
	Campaign string
	// Clicks and Only are set for the kind Clicks.
	Clicks results.Summary
	Only   results.Outcome
}

// Busy reports whether the job will change by itself.
func (j Job) Busy() bool { return j.State == Reading || j.State == Running }

// HasOptions reports whether these are the options that the job was last given.
func (j Job) HasOptions(o shorten.Options) bool { return reflect.DeepEqual(o, j.Options) }

// cutShort ends a busy job. why words what became of a run.
func (j *Job) cutShort(why fault.NoteKind2[int, int]) {
	j.Waiting = fault.Note{}
	if j.Kind == Clicks {
		j.State = Stopped
		j.Ending = noteCountCutShort.New()
		return
	}
	if j.Kind == Orders {
		j.State = Stopped
		j.Ending = noteOrdersCutShort.New()
		return
	}
	if j.State == Running {
		j.State = Stopped
		j.Ending = why.New(j.RowsDone, j.Rows)
		return
	}
	j.State = Incomplete
	j.Ending = noteCheckCutShort.New()
	j.Review = nil
	j.Remarks = nil
}
