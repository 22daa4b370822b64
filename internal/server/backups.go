package server

import (
	"context"
	"errors"
	"time"

	"duan/internal/service/backup"
)

// BackupSettings are the settings of scheduled backups.
type BackupSettings struct {
	BackupDir   string        `placeholder:"FOLDER" help:"Where to keep scheduled backups of a SQLite store. By default none are made."`
	BackupEvery time.Duration `default:"24h" help:"For --backup-dir: the time from one backup to the next."`
	BackupKeep  int           `default:"7" help:"For --backup-dir: how many backups are kept."`
}

func (s BackupSettings) check(store string) error {
	_, isFile := SQLitePath(store)
	switch {
	case s.BackupDir != "" && store != "" && !isFile:
		return errors.New("--backup-dir is for SQLite; back this store up with its engine's own tool")
	case s.BackupEvery < time.Second:
		return errors.New("--backup-every must be at least 1s")
	case s.BackupKeep < 1:
		return errors.New("--backup-keep must be at least 1")
	}
	return nil
}

func (n *node) scheduleBackups(context.Context) error {
	s := n.settings
	if s.BackupDir == "" {
		return nil
	}
	n.backups = backup.NewSchedule(backup.ScheduleConfig{
		Folder: s.BackupDir, Every: s.BackupEvery, Keep: s.BackupKeep, StoreID: n.storeID(),
		Copy: n.backup, Check: checkBackup, Log: n.log, Now: n.now,
	})
	n.every(min(s.BackupEvery, time.Minute), "making a backup", n.backups.RunIfDue)
	return nil
}
