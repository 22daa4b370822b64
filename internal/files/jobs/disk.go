package jobs

import (
	"encoding/gob"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"duan/internal/lib/durable"
	"duan/internal/store/sequence"
)

// Each job has a folder with these files. Any other file in it is temporary.
const (
	inputFile  = "input"
	outputFile = "output"
	recordFile = "job"
	// linksFile has the trace of each link that the job has made or read.
	linksFile = "links"
)

// record is what recordFile holds, as a gob.
type record struct {
	Owner        owner
	Job          Job
	ErasuresSeen sequence.Position
}

func (m *Manager) path(id, file string) string { return filepath.Join(m.folder, id, file) }

// store is called only by a job's work, so two calls for one job never overlap.
func (m *Manager) store(r record) error {
	return durable.Write(m.path(r.Job.ID, recordFile), func(w io.Writer) error { return gob.NewEncoder(w).Encode(r) })
}

// load takes in the jobs of the last start.
func (m *Manager) load() error {
	folders, err := os.ReadDir(m.folder)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	for _, folder := range folders {
		err := m.loadJob(folder.Name())
		if errors.Is(err, fs.ErrNotExist) {
			// Its upload never ended, or its removal did not.
			err = os.RemoveAll(m.path(folder.Name(), ""))
		}
		if err != nil {
			m.log.Error("a job cannot be read, and is left on disk", "folder", m.path(folder.Name(), ""), "error", err)
		}
	}
	slices.SortFunc(m.jobs, func(a, b *job) int { return a.CreatedAt.Compare(b.CreatedAt) })
	return nil
}

func (m *Manager) loadJob(id string) error {
	file, err := os.Open(m.path(id, recordFile))
	if err != nil {
		return err
	}
	var r record
	if err := errors.Join(gob.NewDecoder(file).Decode(&r), file.Close()); err != nil {
		return err
	}
	r.Job.ID = id
	input, err := os.Stat(m.path(id, inputFile))
	if err != nil {
		return err
	}
	if err := m.removeTemporaryFiles(id); err != nil {
		return err
	}
	if r.Job.Busy() {
		r.Job.cutShort(noteInterrupted)
		// It is not kept for longer than the erasures that it may have missed.
		if m.now().Before(r.Job.KeptUntil.Add(erasureLifetime - lifetime)) {
			r.Job.KeptUntil = m.now().Add(lifetime)
		}
		if err := m.store(r); err != nil {
			return err
		}
	}
	j := newJob(r.Job, r.Owner, input.Size())
	j.erasuresSeen = r.ErasuresSeen
	m.jobs = append(m.jobs, j)
	return nil
}

func (m *Manager) removeTemporaryFiles(id string) error {
	files, err := os.ReadDir(m.path(id, ""))
	for _, file := range files {
		if !slices.Contains([]string{inputFile, outputFile, recordFile, linksFile}, file.Name()) {
			err = errors.Join(err, os.RemoveAll(m.path(id, file.Name())))
		}
	}
	return err
}
