package backup

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"duan/internal/lib/durable"
)

// nameLayout ends a backup's name. Names sort by time.
const nameLayout = "20060102T150405Z.db"

// ScheduleConfig is what a Schedule is made from.
type ScheduleConfig struct {
	Folder string
	Every  time.Duration
	Keep   int
	// StoreID is in each file's name, so that several services can share a folder.
	StoreID string
	// Copy writes a copy of the store, and Check says whether a file is a sound one.
	Copy  func(context.Context, io.Writer) error
	Check func(ctx context.Context, path string) error
	Log   *slog.Logger
	Now   func() time.Time
}

// Schedule keeps a folder of backups. The files' names say when the last was
// made, so a restart neither skips one nor makes another.
type Schedule struct {
	config   ScheduleConfig
	prefix   string
	last     atomic.Int64
	failures atomic.Int64
	failure  atomic.Pointer[error]
}

// NewSchedule returns a schedule that does nothing until RunIfDue is called.
func NewSchedule(config ScheduleConfig) *Schedule {
	s := &Schedule{config: config, prefix: "duan-" + config.StoreID + "-"}
	// RunIfDue reports a folder that cannot be read.
	_, _ = s.survey()
	return s
}

// Last returns when the last good backup was begun, in seconds since 1970, or 0.
func (s *Schedule) Last() int64 { return s.last.Load() }

// Failures returns how many tries have failed.
func (s *Schedule) Failures() int64 { return s.failures.Load() }

// Failure returns why the last try failed, or nil if it did not.
func (s *Schedule) Failure() error {
	if err := s.failure.Load(); err != nil {
		return *err
	}
	return nil
}

// Every returns the time from one backup to the next.
func (s *Schedule) Every() time.Duration { return s.config.Every }

// RunIfDue makes a backup if it is time for one, and only then removes the oldest.
// One goroutine calls it at a time.
func (s *Schedule) RunIfDue(ctx context.Context) error {
	err := s.runIfDue(ctx)
	s.failure.Store(&err)
	if err != nil {
		s.failures.Add(1)
	}
	return err
}

func (s *Schedule) runIfDue(ctx context.Context) error {
	if err := os.MkdirAll(s.config.Folder, 0o700); err != nil {
		return err
	}
	older, err := s.survey()
	if err != nil {
		return err
	}
	now := s.config.Now().UTC()
	if now.Sub(time.Unix(s.Last(), 0)) < s.config.Every {
		return nil
	}

	path := filepath.Join(s.config.Folder, s.prefix+now.Format(nameLayout))
	if err := durable.Write(path, func(out io.Writer) error { return s.config.Copy(ctx, out) }); err != nil {
		return err
	}
	if err := s.config.Check(ctx, path); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	s.last.Store(now.Unix())
	s.config.Log.Info("made a backup", "file", path)

	for _, path := range older[:max(0, len(older)+1-s.config.Keep)] {
		err = errors.Join(err, os.Remove(path))
	}
	return err
}

// survey returns this store's backups, oldest first, and notes the time of the
// last. It removes what a crash has left half written.
func (s *Schedule) survey() (paths []string, err error) {
	files, err := os.ReadDir(s.config.Folder)
	if err != nil {
		return nil, err
	}
	var last int64
	for _, file := range files {
		path := filepath.Join(s.config.Folder, file.Name())
		if strings.HasPrefix(file.Name(), "."+s.prefix) && strings.HasSuffix(file.Name(), ".part") {
			_ = os.Remove(path)
		}
		stamp, ours := strings.CutPrefix(file.Name(), s.prefix)
		made, err := time.Parse(nameLayout, stamp)
		// One from the future, made while the clock was wrong, must not hold up the rest.
		if ours && err == nil && !made.After(s.config.Now()) {
			paths = append(paths, path)
			last = made.Unix()
		}
	}
	s.last.Store(last)
	return paths, nil
}
