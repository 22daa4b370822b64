package jobs

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/bulk"
)

const (
	inputFile  = "input"
	outputFile = "output"
)

// Read has a job's file read with some options, to show what would be done.
func (m *Manager) Read(actor accounts.Actor, id string, options bulk.BulkOptions) error {
	return m.begin(actor, id, Reading, func(j *job) {
		j.Job = Job{ID: j.ID, Name: j.Name, Kind: j.Kind, CreatedAt: j.CreatedAt, Options: options}
	})
}

// Run starts a job that has been read.
func (m *Manager) Run(actor accounts.Actor, id string) error {
	return m.begin(actor, id, Running, func(j *job) { j.RowsDone, j.Remarks, j.Err = 0, nil, nil })
}

// begin does nothing to a job that is busy or done, as when a button is pressed twice.
func (m *Manager) begin(actor accounts.Actor, id string, state State, prepare func(*job)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.find(actor, id)
	if err != nil || j.Busy() || j.State == Done {
		return err
	}
	prepare(j)
	var ctx context.Context
	ctx, j.stop = context.WithCancel(context.Background())
	j.State = state
	w := &work{m: m, j: j, at: j.Job, backend: backend{m, actor}}
	m.working.Go(func() { w.finish(ctx, w.do(ctx)) })
	return nil
}

// work is one reading or run of a job. at is the job as it began.
type work struct {
	m       *Manager
	j       *job
	at      Job
	backend backend
}

func (w *work) finish(ctx context.Context, err error) {
	if fault.IsServerSide(err) && ctx.Err() == nil {
		w.m.log.Error("a file could not be worked through", "error", err)
	}
	w.m.update(func() {
		w.j.Waiting = fault.Note{}
		switch w.j.stop(); {
		case err != nil:
			w.j.State, w.j.Err = Failed, fault.Explain(err)
		case w.at.State == Reading:
			w.j.State = Ready
		default:
			w.j.State = Done
		}
	})
}

func (w *work) do(ctx context.Context) error {
	input, err := os.Open(w.m.path(w.at.ID, inputFile))
	if err != nil {
		return err
	}
	defer input.Close()
	info, err := input.Stat()
	if err != nil {
		return err
	}
	file := sheet.File{
		ReaderAt: stoppable{ctx, input}, Name: w.at.Name, Size: info.Size(), Scratch: w.m.path(w.at.ID, ""),
	}
	leave, err := w.awaitRoom(ctx, file)
	if err != nil {
		return err
	}
	defer leave()
	if w.at.Kind == Import {
		return w.importLinks(ctx, file)
	}
	return w.shorten(ctx, file)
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

// awaitRoom takes the memory that a file needs. Until it has been read, only the
// most that it could need is known.
func (w *work) awaitRoom(ctx context.Context, file sheet.File) (leave func(), err error) {
	bytes := jobMemory + w.at.Memory
	if w.at.Format.IsZero() {
		bytes = jobMemory + sheet.MostMemory(file)
	}
	room := w.m.runs
	if w.at.State == Reading {
		room = w.m.readings
	}
	user := w.backend.actor.ID
	if err := room.enter(ctx, user, bytes, func() { w.waiting(noteQueued.New()) }); err != nil {
		return nil, err
	}
	w.waiting(fault.Note{})
	return func() { room.leave(user, bytes) }, nil
}

func (w *work) waiting(why fault.Note) { w.m.update(func() { w.j.Waiting = why }) }

func (w *work) found(findings bulk.Findings) { w.m.update(func() { w.j.Findings = findings }) }

func (w *work) counted(made, existing, failures int) {
	w.m.update(func() { w.j.Made, w.j.Existing, w.j.Failures = made, existing, failures })
}

func (w *work) watcher() bulk.Watcher {
	return bulk.Watcher{
		Progress: func(done int) { w.m.update(func() { w.j.RowsDone = done }) },
		Waiting:  w.waiting,
		Remark: func(r bulk.Remark) {
			w.m.update(func() {
				if len(w.j.Remarks) < MaxRemarks {
					w.j.Remarks = append(slices.Clip(w.j.Remarks), r)
				}
			})
		},
	}
}

func (w *work) shorten(ctx context.Context, file sheet.File) error {
	plan, err := bulk.NewPlan(ctx, w.backend, file, w.at.Options, w.m.now())
	if err != nil {
		return err
	}
	defer plan.Close()
	w.found(plan.Findings)
	if w.at.State == Reading {
		return nil
	}
	output, err := os.Create(w.m.path(w.at.ID, outputFile))
	if err != nil {
		return err
	}
	s, err := plan.Run(ctx, output, w.watcher())
	w.counted(s.Made, s.Reused, s.Failed)
	return errors.Join(err, output.Close())
}

func (w *work) importLinks(ctx context.Context, file sheet.File) error {
	chosen := w.at.Options
	options := bulk.ImportOptions{Ignore: chosen.Ignore, Options: chosen.Options, DateOptions: chosen.DateOptions}
	source, err := bulk.NewImport(ctx, w.backend, file, options, w.m.now())
	if err != nil {
		return err
	}
	defer source.Close()
	w.found(source.Findings)
	if w.at.State == Reading {
		return nil
	}
	s, err := source.Run(ctx, w.watcher())
	w.counted(s.Imported, s.Unchanged, s.Failed)
	return err
}

// backend is a bulk.Backend within the server.
type backend struct {
	m     *Manager
	actor accounts.Actor
}

func (b backend) Describe(context.Context) (link.Service, error) { return b.m.links.Describe(), nil }

func (b backend) Lookup(ctx context.Context, shortURL string) (link.View, error) {
	return b.m.links.Lookup(ctx, b.m.links.Accounts.Current(b.actor), shortURL)
}

func (b backend) Create(ctx context.Context, requests []link.Request) ([]bulk.Made, error) {
	results, err := b.m.links.Create(ctx, b.m.links.Accounts.Current(b.actor), requests)
	made := make([]bulk.Made, len(results))
	for i, r := range results {
		made[i] = bulk.Made{ShortURL: r.Link.ShortURL, Status: r.Link.Status, Reused: r.Reused, Err: r.Err}
	}
	return made, err
}

func (b backend) Import(ctx context.Context, records []link.Record) ([]link.Imported, error) {
	return b.m.links.Import(ctx, b.m.links.Accounts.Current(b.actor), records)
}
