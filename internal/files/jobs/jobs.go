// Package jobs runs uploaded files through shorten, results or importer in the background,
// so that leaving or reloading a page loses nothing. A job is kept on the disk of
// the node that took its file, until a day after it was last checked or run.
package jobs

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	"duan/internal/service/conversions"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/batch"
	"duan/internal/service/links"
	"duan/internal/service/query"
	"duan/internal/service/transfer"
	"duan/internal/store"
	"duan/internal/store/sequence"
)

const (
	lifetime = 24 * time.Hour
	// MaxRemarks is how many remarks a job keeps to show.
	MaxRemarks = 200
)

// owner is a user or a team. It has a name too, since after a restore an id may be another's.
type owner struct {
	ID     link.Owner
	Name   string
	IsTeam bool
}

// ownerOf returns who gets an actor's uploads.
func (m *Manager) ownerOf(actor accounts.Actor) owner {
	if actor.Team != 0 {
		return owner{ID: actor.Team, Name: m.accounts.Name(actor.Team), IsTeam: true}
	}
	return owner{ID: actor.ID, Name: actor.Name}
}

// job is guarded by its manager's lock, but for id and owner, which never change.
type job struct {
	id    string
	owner owner

	Job
	size int64
	// erasuresSeen is how far the job has been checked against the erasures.
	erasuresSeen sequence.Position
	// uploading hides the job until its file is whole.
	uploading bool
	// stop ends the latest work, and idle is closed once that has ended.
	stop context.CancelCauseFunc
	idle chan struct{}
}

func newJob(state Job, of owner, size int64) *job {
	j := &job{id: state.ID, owner: of, Job: state, size: size, stop: func(error) {}, idle: make(chan struct{})}
	close(j.idle)
	return j
}

var errStoppedByUser = errors.New("the job's user stopped it")

// Manager holds a node's jobs. It is safe for concurrent use.
type Manager struct {
	// Batch must be set before any job is added. It is made after the manager, whose Erase it calls.
	Batch *batch.Service

	folder         string
	links          *links.Service
	query          *query.Service
	transfer       *transfer.Service
	conversions    *conversions.Service
	accounts       *accounts.Accounts
	log            *slog.Logger
	now            func() time.Time
	readings, runs *pool
	working        sync.WaitGroup
	erasures       *sequence.Log[struct{}]
	// removing has room for one call of RemoveErased.
	removing chan struct{}

	mu     sync.Mutex
	jobs   []*job
	closed bool
	// erasuresEnd is where the erasures ended when they were last read.
	erasuresEnd sequence.Position
}

// NewManager returns a manager of the jobs in folder. Those that were busy when the
// server last ran are left for their users to start again.
func NewManager(
	folder string, records store.Records, links *links.Service, query *query.Service, transfer *transfer.Service,
	conversions *conversions.Service, accounts *accounts.Accounts, log *slog.Logger, now func() time.Time,
) (*Manager, error) {
	m := &Manager{folder: folder, links: links, query: query, transfer: transfer, accounts: accounts, log: log, now: now}
	m.erasures = sequence.New[struct{}](records, store.KindFileErasure, now)
	m.conversions = conversions
	m.removing = make(chan struct{}, 1)
	m.readings = newPool(readingMemory)
	m.runs = newPool(runningMemory)
	return m, m.load()
}

// Close stops every job, and waits until each has stored how far it got.
func (m *Manager) Close() {
	m.update(func() {
		m.closed = true
		for _, j := range m.jobs {
			j.stop(nil)
		}
	})
	m.working.Wait()
}

// Expire removes the jobs that are past their KeptUntil.
func (m *Manager) Expire(ctx context.Context) error {
	m.drop(func(j *job) bool { return !j.Busy() && m.now().After(j.KeptUntil) })
	return m.trimErasures(ctx)
}

func (m *Manager) drop(unwanted func(*job) bool) {
	var dropped []*job
	m.update(func() {
		m.jobs = slices.DeleteFunc(m.jobs, func(j *job) bool {
			if !unwanted(j) {
				return false
			}
			j.stop(errStoppedByUser)
			dropped = append(dropped, j)
			return true
		})
	})
	for _, j := range dropped {
		<-j.idle // no new work can find it
		if err := os.RemoveAll(m.path(j.id, "")); err != nil {
			m.log.Error("a job's files could not be removed", "error", err)
		}
	}
}

func (m *Manager) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// worker returns the actor in the place where a job's links go, wherever else they are working.
func (m *Manager) worker(j *job, actor accounts.Actor) accounts.Actor {
	actor.Team = 0
	if holder := m.holderOf(j); holder.IsTeam {
		actor.Team = holder.ID
	}
	return actor
}

// holderOf returns who has a job now: its owner, or the heir of one who has left.
func (m *Manager) holderOf(j *job) owner {
	holder := m.accounts.Holder(j.owner.ID)
	if holder.ID == j.owner.ID || m.accounts.Name(j.owner.ID) != j.owner.Name {
		return j.owner
	}
	return owner{ID: holder.ID, Name: holder.Name, IsTeam: holder.Team != ""}
}

// isListed reports whether a job belongs to the place where an actor is working.
func (m *Manager) isListed(j *job, actor accounts.Actor) bool {
	holder := m.holderOf(j)
	return holder == m.ownerOf(actor) && !j.uploading && (!holder.IsTeam || actor.RoleIn(holder.ID) != "")
}

// find returns a copy of a job. Not even an admin sees another user's files.
func (m *Manager) find(actor accounts.Actor, id string) (job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.findLocked(actor, id)
	if err != nil {
		return job{}, err
	}
	return *j, nil
}

func (m *Manager) findLocked(actor accounts.Actor, id string) (*job, error) {
	for _, j := range m.jobs {
		if j.id == id && m.isListed(j, m.worker(j, actor)) {
			return j, nil
		}
	}
	return nil, errNoSuchJob.New()
}

// Get returns one of the actor's jobs.
func (m *Manager) Get(actor accounts.Actor, id string) (Job, error) {
	j, err := m.find(actor, id)
	return j.Job, err
}

// Await returns a job once its check or run has ended, or else when ctx is done.
func (m *Manager) Await(ctx context.Context, actor accounts.Actor, id string) (Job, error) {
	j, err := m.find(actor, id)
	if err != nil {
		return Job{}, err
	}
	select {
	case <-j.idle:
	case <-ctx.Done():
	}
	return m.Get(actor, id)
}

// List returns the actor's jobs, newest first.
func (m *Manager) List(actor accounts.Actor) (jobs []Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range slices.Backward(m.jobs) {
		if m.isListed(j, actor) {
			jobs = append(jobs, j.Job)
		}
	}
	return jobs
}

// Worker returns the actor in the place of one of their jobs.
func (m *Manager) Worker(actor accounts.Actor, id string) (accounts.Actor, error) {
	j, err := m.find(actor, id)
	if err != nil {
		return actor, err
	}
	return m.worker(&j, actor), nil
}

// Stop has a job's check or run end soon. The job and the links that it made stay.
func (m *Manager) Stop(actor accounts.Actor, id string) error {
	j, err := m.find(actor, id)
	if err != nil {
		return err
	}
	if err := actor.MayChange(m.holderOf(&j).ID); err != nil {
		return err
	}
	j.stop(errStoppedByUser)
	return nil
}

// Remove stops a job and removes its files, unless it is gone. The links that it made stay.
func (m *Manager) Remove(actor accounts.Actor, id string) error {
	err := m.Stop(actor, id)
	if errNoSuchJob.Is(err) {
		return nil
	}
	if err == nil {
		m.drop(func(j *job) bool { return j.id == id })
	}
	return err
}

// Result opens the sheet that a job's last whole run wrote.
func (m *Manager) Result(actor accounts.Actor, id string) (*os.File, Job, error) {
	j, err := m.Get(actor, id)
	if err != nil || j.Result == nil || j.Kind == Import || j.Kind == Orders {
		return nil, j, errNoSuchJob.New()
	}
	file, err := os.Open(m.path(id, outputFile))
	return file, j, err
}
