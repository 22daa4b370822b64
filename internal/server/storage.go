package server

import (
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"duan/internal/node/cache"
	"duan/internal/node/codes"
	"duan/internal/server/datadir"
	"duan/internal/server/engines"
	"duan/internal/service/accounts"
	"duan/internal/service/backup"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/sqlstore"
	"duan/internal/store/storecopy"
)

// storage is the open store, and what follows from its secret.
type storage struct {
	store store.Store
	// If the node started on SQLite, movable is the same store, and sqlite is what lies behind that.
	movable *storecopy.Movable
	sqlite  *cache.Filtered
	secret  codes.Secret
	keys    *codes.Keys
	guard   *codes.Guard
	// scrubbed is set while SQLite's files hold nothing that has been erased.
	scrubbed atomic.Bool
}

func openStorage(ctx context.Context, p *process) (*storage, error) {
	history, err := datadir.ReadHistory(p.settings.Data, p.settings.Store, p.log)
	if err != nil {
		return nil, err
	}
	s := new(storage)
	if s.store, err = engines.Open(ctx, history.Address); err != nil {
		return nil, err
	}
	if single, ok := s.store.(store.SingleNode); ok {
		s.sqlite = cache.Filter(single, int64(p.settings.FilterSize), p.log)
		s.movable = storecopy.NewMovable(s.sqlite)
		s.store = s.movable
	}
	p.closers = append(p.closers, func(context.Context) error { return s.store.Close() })
	for _, check := range []func(context.Context, store.Records) error{
		store.CheckServable, storecopy.CheckNotMoved, storecopy.CheckWhole,
	} {
		if err := check(ctx, s.store); err != nil {
			return nil, err
		}
	}
	warnOfUnsafeSettings(ctx, p, s.store)
	if err := history.Check(ctx, s.store); err != nil {
		return nil, err
	}
	if s.secret, err = codes.LoadSecret(ctx, s.store); err != nil {
		return nil, err
	}
	s.keys = codes.NewKeys(s.secret)
	s.guard, err = guardCounter(ctx, p, s, history)
	return s, err
}

// guardCounter starts what keeps a restored store from giving out codes again.
func guardCounter(ctx context.Context, p *process, s *storage, history datadir.History) (*codes.Guard, error) {
	began := p.now()
	guard, err := codes.NewGuard(ctx, codes.GuardConfig{
		Options: p.settings.Options, Records: s.store, Log: p.log, Now: p.now,
		Memory:    history.Counter(s.id(), p.log),
		Remember:  func(counter codes.Memory) error { return history.SaveCounter(s.id(), counter) },
		LastWrite: func(ctx context.Context) (time.Time, error) { return lastWrite(ctx, p, s.store) },
	})
	if err != nil {
		return nil, err
	}
	// A restore that only the guard has noticed must pause the webhooks too.
	if guard.RestoredAt().After(began) {
		if err := store.MarkCopied(ctx, s.store); err != nil {
			return nil, err
		}
	}
	p.tryOnClose("writing the counter's checkpoint", guard.Close)
	p.every(codes.CheckpointEvery, "writing the counter's checkpoint", guard.Checkpoint)
	return guard, nil
}

// lastWrite returns the latest time that the store's own contents show it in use.
// Asking for a backup is in the audit log, so for a backup that is when it was made.
func lastWrite(ctx context.Context, p *process, s store.Store) (time.Time, error) {
	last, err := accounts.FirstStart(ctx, s)
	if err != nil {
		return last, err
	}
	acts, err := audit.NewLog(s, p.log, p.now).Page(ctx, "", 1)
	if err != nil {
		return last, err
	}
	if len(acts.Entries) > 0 {
		last = acts.Entries[0].Time
	}
	newest, err := s.List(ctx, store.Query{Limit: 1})
	// An imported link can claim any time.
	if len(newest) > 0 && newest[0].CreatedAt.After(last) && newest[0].CreatedAt.Before(p.now()) {
		last = newest[0].CreatedAt
	}
	return last, err
}

// warnOfUnsafeSettings logs what a SQL server's operator alone can change.
func warnOfUnsafeSettings(ctx context.Context, p *process, s store.Store) {
	shared, ok := s.(*sqlstore.Store)
	if !ok {
		return
	}
	settings, err := shared.UnsafeSettings(ctx)
	if err != nil {
		p.log.Warn("the database's settings for durability could not be read", "error", err)
	}
	for _, setting := range settings {
		p.log.Warn("a crash of the database's machine can lose links that were acknowledged", "setting", setting)
	}
}

// id tells the store from others, and stays the same in its copies.
func (s *storage) id() string { return fmt.Sprintf("%.4x", s.secret.Derive("store id")) }

// writeBackup works if the store is SQLite and has not moved.
func (s *storage) writeBackup(ctx context.Context, out io.Writer) error {
	if !s.store.Exclusive() {
		return backup.ErrNeedsSQLite.New()
	}
	return s.sqlite.Backup(ctx, out)
}

// scrub clears SQLite's files after an erasure, and once after a start, which may follow a crash.
func (s *storage) scrub(ctx context.Context) error {
	if !s.store.Exclusive() || s.scrubbed.Swap(true) {
		return nil
	}
	err := s.sqlite.Scrub(ctx)
	if err != nil {
		s.scrubbed.Store(false)
	}
	return err
}
