// Package backup copies a running SQLite store: to a file, for admins and on a schedule, or
// to a shared store that the service then moves to.
package backup

import (
	"context"
	"io"

	"duan/internal/service/accounts"
	"duan/internal/store/audit"
)

// Config is what a Service is made from.
type Config struct {
	// Copy writes a copy of the store, and Possible reports whether that is SQLite.
	Copy     func(context.Context, io.Writer) error
	Possible func() bool
	Audit    *audit.Log
}

// Service is safe for concurrent use.
type Service struct {
	copy     func(context.Context, io.Writer) error
	possible func() bool
	audit    *audit.Log
}

// New returns a Service.
func New(config Config) *Service {
	return &Service{
		copy:     config.Copy,
		possible: config.Possible,
		audit:    config.Audit,
	}
}

// Backup writes a consistent copy of a SQLite store.
func (s *Service) Backup(ctx context.Context, actor accounts.Actor, out io.Writer) error {
	if err := actor.MayAdminister(); err != nil {
		return err
	}
	if !s.possible() {
		return ErrNeedsSQLite.New()
	}
	// The copy holds every secret, so asking for it is logged even if it fails.
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: "backup", Target: "store"})
	return s.copy(ctx, out)
}
