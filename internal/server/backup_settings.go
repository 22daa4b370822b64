package server

import (
	"errors"
	"fmt"
	"time"

	"duan/internal/link"
	"duan/internal/server/engines"
)

// BackupSettings are the settings of scheduled backups.
type BackupSettings struct {
	BackupDir   string `placeholder:"FOLDER" help:"Where to keep scheduled backups of a SQLite store. By default none are made."`
	BackupEvery Length `default:"24h" help:"For --backup-dir: the time from one backup to the next, such as 6h or 7d."`
	BackupKeep  int    `default:"7" help:"For --backup-dir: how many backups are kept."`
}

// Length is a duration that can also be written in days or weeks, such as 7d.
type Length time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (l *Length) UnmarshalText(text []byte) error {
	length, ok := link.ParseLength(string(text))
	if !ok {
		var err error
		if length, err = time.ParseDuration(string(text)); err != nil {
			return fmt.Errorf("%q is not a length of time: write it like 6h or 7d", text)
		}
	}
	*l = Length(length)
	return nil
}

func (s BackupSettings) checkBackups(store string) error {
	_, isFile := engines.SQLitePath(store)
	switch {
	case s.BackupDir != "" && store != "" && !isFile:
		return errors.New("--backup-dir is for SQLite; back this store up with its engine's own tool")
	case time.Duration(s.BackupEvery) < time.Second:
		return errors.New("--backup-every must be at least 1s")
	case s.BackupDir == "" && (s.BackupEvery != Length(24*time.Hour) || s.BackupKeep != 7):
		return errors.New("--backup-every and --backup-keep need --backup-dir, or no backup is made")
	case s.BackupKeep < 1:
		return errors.New("--backup-keep must be at least 1")
	}
	return nil
}
