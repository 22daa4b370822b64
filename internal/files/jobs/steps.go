package jobs

import (
	"context"
	"io"
	"os"
	"sync"

	"duan/internal/files"
	"duan/internal/files/importer"
	"duan/internal/files/shorten"
	"duan/internal/lib/durable"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// step stores the job, opens its file, and calls do once the pool has room.
func (w *work) step(ctx context.Context, room *pool, do func(context.Context, Job, sheet.File) error) error {
	job := w.job()
	if err := w.store(job); err != nil {
		return err
	}
	input, err := os.Open(w.m.path(job.ID, inputFile))
	if err != nil {
		return err
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return err
	}
	file := sheet.File{ReaderAt: stoppable{ctx, input}, Name: job.Name, Size: info.Size(), Scratch: w.m.path(job.ID, "")}
	bytes := jobMemory + job.Memory
	if job.State == Reading || job.Kind == Clicks {
		// Until a file has been read, only the most that it could need is known.
		bytes = jobMemory + sheet.MostMemory(file)
	}
	user := w.j.owner.ID
	if err := room.enter(ctx, user, bytes, func() { w.waiting(noteQueued.New()) }); err != nil {
		return err
	}
	defer room.leave(user, bytes)
	w.waiting(fault.Note{})
	if err := do(ctx, job, file); err != nil || job.State == Running {
		return err
	}
	return ctx.Err() // a file that was stopped early may have seemed empty
}

// stoppable is a file that cannot be read once its job has been stopped.
type stoppable struct {
	ctx  context.Context
	file io.ReaderAt
}

func (s stoppable) ReadAt(data []byte, offset int64) (int, error) {
	if err := s.ctx.Err(); err != nil {
		return 0, err
	}
	return s.file.ReadAt(data, offset)
}

func (w *work) check(ctx context.Context, job Job, file sheet.File) error {
	w.found(files.Findings{}, nil)
	if job.Kind == Orders {
		return w.checkOrders(ctx, job, file)
	}
	if job.Kind == Import {
		return w.checkImport(ctx, job, file)
	}
	preview, options, err := shorten.Inspect(ctx, w.backend, file, job.Options)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	w.m.update(func() { w.j.Preview, w.j.Options = preview, options })
	if err != nil || !options.HasDestination() {
		return err
	}
	plan, err := shorten.NewPlan(ctx, w.backend, file, options, w.m.now())
	if err != nil {
		return err
	}
	defer plan.Close()
	review, err := plan.Review(ctx, files.Watcher{Word: w.word,
		Remark: w.remark})
	w.found(plan.Findings, review)
	return err
}

func (w *work) checkImport(ctx context.Context, job Job, file sheet.File) error {
	source, err := w.openImport(ctx, job, file)
	if err != nil {
		return err
	}
	defer source.Close()
	review, err := source.Review(ctx, files.Watcher{Word: w.word,
		Remark: w.remark})
	w.found(source.Findings, review)
	return err
}

func (w *work) openImport(ctx context.Context, job Job, file sheet.File) (*importer.Import, error) {
	chosen := job.Options
	options := importer.Options{Ignore: chosen.Ignore, Options: chosen.Options, DateOptions: chosen.DateOptions}
	return importer.Open(ctx, w.backend, file, options, w.m.now())
}

func (w *work) found(findings files.Findings, review *files.Review) {
	w.m.update(func() { w.j.Findings, w.j.Review = findings, review })
}

func (w *work) run(ctx context.Context, job Job, file sheet.File) error {
	storing, stopStoring := context.WithCancel(ctx)
	var storer sync.WaitGroup
	storer.Go(func() { w.keepStoring(storing) })
	defer storer.Wait()
	defer stopStoring()

	run := w.shorten
	switch job.Kind {
	case Import:
		run = w.importLinks
	case Orders:
		run = w.storeOrders
	case Clicks:
		run = w.countClicks
	}
	result, err := run(ctx, job, file)
	if err != nil {
		return err
	}
	result.At = w.m.now()
	w.m.update(func() {
		w.j.Result = &result
		if w.j.Review != nil {
			review := *w.j.Review
			review.Changes = files.Changes{} // they have been made
			w.j.Review = &review
		}
	})
	return nil
}

func (w *work) watcher() files.Watcher {
	return files.Watcher{Progress: w.progress, Waiting: w.waiting, Remark: w.remark, Word: w.word}
}

// shorten replaces an earlier result only once the new one is whole.
func (w *work) shorten(ctx context.Context, job Job, file sheet.File) (Result, error) {
	options := job.Options
	options.Update = w.consent.Update
	plan, err := shorten.NewPlan(ctx, w.backend, file, options, w.m.now())
	if err != nil {
		return Result{}, err
	}
	defer plan.Close()
	if err := w.protectResult(ctx, job, plan); err != nil {
		return Result{}, err
	}
	var summary shorten.Summary
	err = durable.Write(w.m.path(job.ID, outputFile), func(output io.Writer) (err error) {
		summary, err = plan.Run(ctx, output, w.watcher())
		return err
	})
	result := Result{Made: summary.Made, Existing: summary.Reused, Changed: summary.Changed, Failures: summary.Failed}
	if summary.Made+summary.Reused > 0 {
		result.Campaign = plan.Campaign()
	}
	return result, err
}

func (w *work) importLinks(ctx context.Context, job Job, file sheet.File) (Result, error) {
	source, err := w.openImport(ctx, job, file)
	if err != nil {
		return Result{}, err
	}
	defer source.Close()
	summary, err := source.Run(ctx, w.watcher())
	return Result{Made: summary.Imported, Existing: summary.Unchanged, Failures: summary.Failed}, err
}

// protectResult has the plan keep the links of the last result, unless the user lets them go.
func (w *work) protectResult(ctx context.Context, job Job, plan *shorten.Plan) error {
	if job.Result == nil || w.consent.Replace {
		return nil
	}
	last, err := os.Open(w.m.path(job.ID, outputFile))
	if err != nil {
		return err
	}
	defer last.Close()
	info, err := last.Stat()
	if err != nil {
		return err
	}
	return plan.Protect(ctx, sheet.File{ReaderAt: last, Name: job.Name, Size: info.Size(), Scratch: w.m.path(job.ID, "")})
}
