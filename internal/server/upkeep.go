package server

import (
	"context"
	"io"
	"time"

	"duan/internal/server/datadir"
	"duan/internal/server/engines"
	"duan/internal/service/backup"
	"duan/internal/service/checks"
	"duan/internal/store"
)

// upkeep is the parts that look after the store as a whole.
type upkeep struct {
	backups *backup.Service
	mover   *backup.Mover
	// schedule is nil without --backup-dir.
	schedule *backup.Schedule
	// checks is set by startChecks.
	checks *checks.Service
}

// startUpkeep comes last. ctx ends when the node begins to stop.
func startUpkeep(ctx context.Context, b base, access *access) (*upkeep, error) {
	if err := b.follow(ctx, b.process, b.storage); err != nil {
		return nil, err
	}
	if err := keepFormat(ctx, b); err != nil {
		return nil, err
	}
	paceCollector(b)
	return &upkeep{
		backups:  backup.New(backup.Config{Copy: b.downloadBackup, Possible: b.store.Exclusive, Audit: access.audit}),
		mover:    newMover(ctx, b, access),
		schedule: scheduleBackups(b),
	}, nil
}

// downloadBackup notes the time, for the check of backups.
func (b base) downloadBackup(ctx context.Context, out io.Writer) error {
	if err := b.writeBackup(ctx, out); err != nil {
		return err
	}
	if err := checks.NoteDownload(ctx, b.store, b.now()); err != nil {
		b.log.Warn("the time of a backup was not stored", "error", err)
	}
	return nil
}

func scheduleBackups(b base) *backup.Schedule {
	s := b.settings
	if s.BackupDir == "" {
		return nil
	}
	schedule := backup.NewSchedule(backup.ScheduleConfig{
		Folder: s.BackupDir, Every: time.Duration(s.BackupEvery), Keep: s.BackupKeep, StoreID: b.id(),
		Copy: b.writeBackup, Check: datadir.CheckBackup, Log: b.log, Now: b.now,
	})
	b.every(min(time.Duration(s.BackupEvery), time.Minute), "making a backup", schedule.RunIfDue)
	return schedule
}

func newMover(running context.Context, b base, access *access) *backup.Mover {
	config := backup.MoverConfig{Store: b.movable, Parse: parseTarget, Running: running, Audit: access.audit, Log: b.log, Now: b.now}
	config.Prepare = func(ctx context.Context, to store.Store) (share func(), err error) {
		warnOfUnsafeSettings(ctx, b.process, to)
		log, err := b.feed.OpenLog(ctx, to, b.now)
		return func() { b.feed.Share(log) }, err
	}
	if b.sqlite != nil {
		config.Things = b.sqlite.Things
	}
	return backup.NewMover(config)
}

func parseTarget(address string) (backup.MoveTarget, bool) {
	return backup.MoveTarget{
		Place:   engines.PlaceOf(address),
		Secrets: engines.PasswordsIn(address),
		Open:    func(ctx context.Context) (store.Store, error) { return engines.OpenTarget(ctx, address) },
	}, engines.IsShared(address)
}
