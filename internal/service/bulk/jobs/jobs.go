// Package jobs runs uploaded files through package bulk in the background,
// so that leaving or reloading a page loses nothing. A job lives on the node that
// took its file, for a day or until that node stops.
package jobs

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/bulk"
	"duan/internal/service/links"
)

const (
	lifetime = 24 * time.Hour
	// A user's oldest finished job makes room for a new one.
	maxOfUser = 5
	maxJobs   = 100
	// maxBytes bounds the uploads on disk. Results take about as much again.
	maxBytes       = 4 << 30
	maxBytesOfUser = 2 << 30
	// MaxRemarks is how many remarks a job keeps to show.
	MaxRemarks = 200
)

// Kind is what is done with a file.
type Kind string

// The kinds of job.
const (
	Bulk   Kind = "bulk"
	Import Kind = "import"
)

// State is how far a job has got.
type State string

// The states. A job that is Ready or Failed can be read again with other options.
const (
	Reading State = "reading"
	Ready   State = "ready"
	Running State = "running"
	Done    State = "done"
	Failed  State = "failed"
)

// Job is a job as it stood at one moment.
type Job struct {
	ID, Name  string
	Kind      Kind
	State     State
	CreatedAt time.Time
	// Options holds only Ignore, and the sheet's and dates', for an import.
	Options bulk.BulkOptions

	bulk.Findings

	RowsDone int
	// Waiting says what last held up a busy job, if anything has.
	Waiting fault.Note
	// Made, Existing and Failures are set once it is done.
	Made, Existing, Failures int
	Remarks                  []bulk.Remark
	Err                      *fault.Error
}

// Busy reports whether the job will change by itself.
func (j Job) Busy() bool { return j.State == Reading || j.State == Running }

type job struct {
	Job
	owner link.Owner
	size  int64
	// uploading hides the job until its file is whole.
	uploading bool
	stop      context.CancelFunc
}

// Manager holds a node's jobs. It is safe for concurrent use.
type Manager struct {
	folder         string
	links          *links.Service
	log            *slog.Logger
	now            func() time.Time
	readings, runs *pool
	working        sync.WaitGroup

	mu    sync.Mutex
	jobs  []*job
	bytes int64
}

// NewManager returns a manager that keeps its files in folder, which it empties.
func NewManager(folder string, links *links.Service, log *slog.Logger, now func() time.Time) (*Manager, error) {
	m := &Manager{folder: folder, links: links, log: log, now: now}
	m.readings = newPool(readingMemory)
	m.runs = newPool(runningMemory)
	return m, os.RemoveAll(folder)
}

// Close stops every job, and removes its files.
func (m *Manager) Close() {
	m.drop(func(*job) bool { return true })
	m.working.Wait()
	_ = os.RemoveAll(m.folder)
}

// Expire removes the jobs that have been kept long enough.
func (m *Manager) Expire(context.Context) error {
	m.drop(func(j *job) bool { return !j.Busy() && m.now().Sub(j.CreatedAt) > lifetime })
	return nil
}

func (m *Manager) drop(unwanted func(*job) bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.jobs = slices.DeleteFunc(m.jobs, func(j *job) bool {
		if !unwanted(j) {
			return false
		}
		j.stop()
		m.bytes, j.size = m.bytes-j.size, -1
		_ = os.RemoveAll(m.path(j.ID, ""))
		return true
	})
}

func (m *Manager) path(id, file string) string { return filepath.Join(m.folder, id, file) }

var errFull = errTooManyFiles.New()

func (m *Manager) reserve(actor accounts.Actor, kind Kind, name string) (*job, error) {
	if mine := m.List(actor); len(mine) >= maxOfUser {
		if i := slices.IndexFunc(mine[maxOfUser-1:], func(j Job) bool { return !j.Busy() }); i >= 0 {
			m.Remove(actor, mine[maxOfUser-1+i].ID)
		}
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	others := slices.DeleteFunc(slices.Clone(m.jobs), func(j *job) bool { return j.owner == actor.ID })
	if len(m.jobs) >= maxJobs || len(m.jobs)-len(others) >= maxOfUser {
		return nil, errFull
	}
	name = strings.ToValidUTF8(name[max(0, len(name)-200):], "")
	j := &job{Job: Job{ID: strings.ToLower(rand.Text()), Name: name, Kind: kind, State: Reading, CreatedAt: m.now()}, owner: actor.ID, uploading: true, stop: func() {}}
	m.jobs = append(m.jobs, j)
	return j, nil
}

// counted is a writer that charges a job for what passes through it.
type counted struct {
	io.Writer
	m *Manager
	j *job
}

func (c counted) Write(data []byte) (int, error) {
	c.m.mu.Lock()
	size, err := int64(len(data)), error(nil)
	switch {
	case c.j.size+size > sheet.MaxText:
		err = sheet.TooLarge()
	case c.m.bytesOf(c.j.owner)+size > maxBytesOfUser:
		err = errOwnFilesTooLarge.New(maxBytesOfUser >> 20)
	case c.j.size < 0 || c.m.bytes+size > maxBytes:
		err = errFull
	default:
		c.j.size, c.m.bytes = c.j.size+size, c.m.bytes+size
	}
	c.m.mu.Unlock()
	if err != nil {
		return 0, err
	}
	return c.Writer.Write(data)
}

// bytesOf needs the lock.
func (m *Manager) bytesOf(owner link.Owner) (bytes int64) {
	for _, j := range m.jobs {
		if j.owner == owner {
			bytes += j.size
		}
	}
	return bytes
}

// Add takes a file, starts to read it, and returns the job's id.
func (m *Manager) Add(actor accounts.Actor, kind Kind, name string, content io.Reader, options bulk.BulkOptions) (string, error) {
	if err := actor.May(accounts.Full); err != nil {
		return "", err
	} else if err := actor.MayAdminister(); err != nil && kind == Import {
		return "", err
	}
	j, err := m.reserve(actor, kind, name)
	if err != nil {
		return "", err
	}
	if err := m.save(j, content); err != nil {
		m.drop(func(other *job) bool { return other == j })
		return "", err
	}
	m.update(func() { j.uploading, j.State = false, Ready })
	return j.ID, m.Read(actor, j.ID, options)
}

func (m *Manager) save(j *job, content io.Reader) error {
	if err := os.MkdirAll(m.path(j.ID, ""), 0o700); err != nil {
		return err
	}
	file, err := os.Create(m.path(j.ID, inputFile))
	if err != nil {
		return err
	}
	_, err = io.Copy(counted{file, m, j}, content)
	return errors.Join(err, file.Close())
}

func (m *Manager) update(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

var errNoJob = errNoSuchJob.New()

// find needs the lock. Not even an admin sees another's files.
func (m *Manager) find(actor accounts.Actor, id string) (*job, error) {
	if i := slices.IndexFunc(m.jobs, func(j *job) bool { return j.ID == id && j.owner == actor.ID && !j.uploading }); i >= 0 {
		return m.jobs[i], nil
	}
	return nil, errNoJob
}

// Get returns one of the actor's jobs.
func (m *Manager) Get(actor accounts.Actor, id string) (Job, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	j, err := m.find(actor, id)
	if err != nil {
		return Job{}, err
	}
	return j.Job, nil
}

// List returns the actor's jobs, newest first.
func (m *Manager) List(actor accounts.Actor) (jobs []Job) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range slices.Backward(m.jobs) {
		if j.owner == actor.ID && !j.uploading {
			jobs = append(jobs, j.Job)
		}
	}
	return jobs
}

// Remove stops a job and removes its files. The links that it made stay.
func (m *Manager) Remove(actor accounts.Actor, id string) {
	m.drop(func(j *job) bool { return j.ID == id && j.owner == actor.ID })
}

// Result opens the sheet that a finished job wrote.
func (m *Manager) Result(actor accounts.Actor, id string) (*os.File, Job, error) {
	j, err := m.Get(actor, id)
	if err != nil || j.State != Done || j.Kind != Bulk {
		return nil, j, errNoJob
	}
	file, err := os.Open(m.path(id, outputFile))
	return file, j, err
}
