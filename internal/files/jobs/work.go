package jobs

import (
	"context"
	"errors"
	"slices"
	"time"

	"duan/internal/files"
	"duan/internal/files/shorten"
	"duan/internal/lib/fault"
	"duan/internal/service/accounts"
)

// storeEvery is how often a run's progress is stored, for after a crash.
const storeEvery = time.Second

// Consent is what a user has agreed that one run may do.
type Consent struct {
	// Update lets it change the links that the last check showed to differ.
	Update bool
	// Replace lets it replace a result that holds links which the new one lacks.
	Replace bool
}

// Check has a job's file read with some options, to show what a run would do.
func (m *Manager) Check(actor accounts.Actor, id string, options shorten.Options) error {
	return m.begin(actor, id, options, &work{})
}

// Run makes a job's links with these options. If they are not those that were last checked, it
// checks them first. It then goes on only if the file is read as before, no more rows are bad,
// and no link would change. word puts the errors in the result.
func (m *Manager) Run(actor accounts.Actor, id string, options shorten.Options, consent Consent, word files.Wording) error {
	return m.begin(actor, id, options, &work{wantsRun: true, consent: consent, word: word})
}

func (m *Manager) begin(actor accounts.Actor, id string, options shorten.Options, w *work) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.findLocked(actor, id)
	if err != nil {
		return err
	}
	actor = m.worker(j, actor)
	if err := mayRun(actor, j.Kind); err != nil {
		return err
	}
	if j.Kind == Clicks || j.Kind == Orders {
		return errNoSuchJob.New()
	}
	if j.Busy() || m.closed {
		return errJobBusy.New()
	}
	w.m, w.j, w.before, w.backend = m, j, j.Job, backend{m, actor, id}
	if options.Uses != nil && options.Options != j.Options.Options {
		// Another sheet, separator or encoding has other columns.
		options.Uses = nil
		options.Header, options.NoHeader = false, false
	}
	isChecked := j.Review != nil && j.HasOptions(options)
	w.consent.Update = w.consent.Update && isChecked && j.Review.Changes.Links > 0
	if w.wantsRun && isChecked && (j.Review.Changes.Links == 0 || w.consent.Update) {
		j.State = Running
	} else {
		j.State = Reading
		j.Review = nil
	}
	j.Options = options
	m.start(w)
	return nil
}

// start needs the lock.
func (m *Manager) start(w *work) {
	j := w.j
	j.RowsDone, j.Remarks = 0, nil
	j.Ending, j.Err = fault.Note{}, nil

	ctx, stop := context.WithCancelCause(context.Background())
	j.stop = stop
	j.idle = make(chan struct{})
	m.working.Go(func() {
		defer stop(nil)
		w.finish(ctx, w.do(ctx))
	})
}

// work is one check of a job, one run, or the one and then the other.
type work struct {
	m *Manager
	j *job
	// before is the job as its user last saw it.
	before   Job
	backend  backend
	wantsRun bool
	consent  Consent
	word     files.Wording
}

func (w *work) job() (job Job) {
	w.m.update(func() { job = w.j.Job })
	return job
}

func (w *work) store(job Job) error {
	r := record{Owner: w.j.owner, Job: job}
	w.m.update(func() { r.ErasuresSeen = w.j.erasuresSeen })
	return w.m.store(r)
}

func (w *work) do(ctx context.Context) error {
	if w.job().State == Reading {
		if err := w.step(ctx, w.m.readings, w.check); err != nil {
			return err
		}
		if !w.goOnToRun() {
			return nil
		}
	}
	return w.step(ctx, w.m.runs, w.run)
}

// goOnToRun starts the run that was asked for, if the check holds no surprise.
func (w *work) goOnToRun() bool {
	w.m.mu.Lock()
	defer w.m.mu.Unlock()
	j, seen := w.j, w.before
	if !w.wantsRun || j.Review == nil {
		return false
	}
	if j.Review.Changes.Links > 0 {
		return false // the page shows them, and asks
	}
	if seen.Review == nil || j.Review.Bad > seen.Review.Bad || j.Options.Options != seen.Options.Options {
		j.Ending = noteHeldBack.New()
		return false
	}
	j.State = Running
	j.Remarks = nil
	return true
}

// finish stores how the work ended, and only then lets other work begin.
func (w *work) finish(ctx context.Context, err error) {
	job := w.job()
	job.Waiting = fault.Note{}
	job.KeptUntil = w.m.now().Add(lifetime)
	switch {
	case err == nil && job.State == Running:
		job.State = Done
	case err == nil && job.Review == nil:
		job.State = Incomplete
	case err == nil:
		job.State = Ready
	case errors.Is(context.Cause(ctx), errStoppedByUser):
		job.cutShort(noteStopped)
	case ctx.Err() != nil:
		job.cutShort(noteInterrupted)
	default:
		if fault.IsServerSide(err) {
			w.m.log.Error("a file could not be worked through", "error", err)
		}
		wasCutShort := job.RowsDone < job.Rows || fault.IsServerSide(err)
		if job.RowsDone > 0 && wasCutShort && job.Kind != Clicks && job.Kind != Orders {
			job.Ending = noteFailedPartway.New(job.RowsDone, job.Rows)
		}
		job.State = Failed
		job.Err = fault.Explain(err)
	}
	if err := w.store(job); err != nil {
		w.m.log.Error("a job could not be stored", "error", err)
	}
	w.m.update(func() {
		w.j.Job = job
		close(w.j.idle)
	})
}

// keepStoring stores a run's progress until ctx is done.
func (w *work) keepStoring(ctx context.Context) {
	ticker := time.NewTicker(storeEvery)
	defer ticker.Stop()
	for stored := 0; ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		// A failure only leaves an older count, and finish reports one that lasts.
		if job := w.job(); job.RowsDone > stored && w.store(job) == nil {
			stored = job.RowsDone
		}
	}
}

func (w *work) waiting(why fault.Note) { w.m.update(func() { w.j.Waiting = why }) }

func (w *work) progress(done int) {
	w.m.update(func() {
		w.j.RowsDone = done
		if files.IsOutage(w.j.Waiting) {
			w.j.Waiting = fault.Note{}
		}
	})
}

// remark keeps the first remarks. A bad row takes the place of one that was only noted.
func (w *work) remark(r files.Remark) {
	w.m.update(func() {
		kept := slices.Clip(w.j.Remarks)
		if len(kept) == MaxRemarks {
			noted := slices.IndexFunc(kept, func(r files.Remark) bool { return !r.Failed() })
			if noted < 0 || !r.Failed() {
				return
			}
			kept = slices.Concat(kept[:noted], kept[noted+1:])
		}
		w.j.Remarks = append(kept, r)
	})
}
