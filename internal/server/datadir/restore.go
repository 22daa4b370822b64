package datadir

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"duan/internal/lib/durable"
	"duan/internal/node/codes"
	"duan/internal/server/engines"
	"duan/internal/store"
	"duan/internal/store/sqlstore"
	"duan/internal/store/storecopy"
)

// walSuffix names the file that holds a SQLite store's latest commits. A backup
// has none, but a store that a crash left, or that a restore set aside, can.
const walSuffix = "-wal"

// Restoration says what Restore has done.
type Restoration struct {
	// Store is the restored file, and Kept the one that it replaced, if there was one.
	Store, Kept string
}

// Restore checks a backup, and puts a copy of it in place of the SQLite store that
// address and folder name, as --store and --data do. It only reads the backup.
func Restore(ctx context.Context, backup, address, folder string) (Restoration, error) {
	target, isFile := engines.SQLitePath(storeAddress(address, folder))
	if !isFile {
		return Restoration{}, errors.New("a backup file restores only a SQLite store; use this engine's own tool")
	}
	backup, target = realPath(backup), realPath(target)
	if err := checkSource(backup, target); err != nil {
		return Restoration{}, err
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return Restoration{}, err
	}
	lock := flock.New(target + ".lock")
	defer lock.Close()
	if locked, err := lock.TryLock(); err != nil {
		return Restoration{}, err
	} else if !locked {
		return Restoration{}, fmt.Errorf("a server is using %s; stop it first", target)
	}

	// The copy is what is checked, so that what goes in place is known to be sound.
	staging := target + "-scratch-of-a-restore"
	defer func() { _ = os.RemoveAll(staging) }()
	staged, err := stage(backup, staging)
	if err != nil {
		return Restoration{}, err
	}
	if err := CheckBackup(ctx, staged); err != nil {
		return Restoration{}, fmt.Errorf("%s is not a sound backup of duan, so nothing was changed: %w", backup, err)
	}
	if err := markFile(target); err != nil {
		return Restoration{}, err
	}
	if err := sqlstore.MarkCopied(ctx, staged); err != nil {
		return Restoration{}, err
	}
	kept, err := setAside(target)
	if err != nil {
		return Restoration{}, err
	}
	// The WAL goes first: a server refuses a missing store, but would open a partial one.
	if err := renameIfThere(staged+walSuffix, target+walSuffix); err != nil {
		return Restoration{}, err
	}
	return Restoration{Store: target, Kept: kept}, durable.Rename(staged, target)
}

func checkSource(backup, target string) error {
	source, err := os.Stat(backup)
	if err != nil {
		return err
	}
	if !source.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file", backup)
	}
	if current, err := os.Stat(target); err == nil && os.SameFile(source, current) {
		return fmt.Errorf("%s is the store itself; if it has come from a backup, run `duan restore --in-place`", backup)
	}
	lock := flock.New(backup+".lock", flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	if free, err := lock.TryRLock(); err == nil && !free {
		return fmt.Errorf("a server is using %s; take a copy with `duan backup`", backup)
	}
	return nil
}

// stage copies a backup into an empty folder, and returns the copy's path.
func stage(backup, folder string) (string, error) {
	if err := os.RemoveAll(folder); err != nil {
		return "", err
	}
	if err := os.Mkdir(folder, 0o700); err != nil {
		return "", err
	}
	staged := filepath.Join(folder, filepath.Base(backup))
	if exists(backup + walSuffix) {
		if err := copyFile(backup+walSuffix, staged+walSuffix); err != nil {
			return "", err
		}
	}
	return staged, copyFile(backup, staged)
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	return durable.Write(to, func(out io.Writer) error {
		_, err := io.Copy(out, in)
		return err
	})
}

// CheckBackup returns an error unless a file is a whole store that this program can serve.
func CheckBackup(ctx context.Context, path string) error {
	db, err := sqlstore.ReadSQLite(ctx, path)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Check(ctx); err != nil {
		return err
	}
	return checkUsed(ctx, db)
}

func checkUsed(ctx context.Context, db store.Store) error {
	if err := store.CheckServable(ctx, db); err != nil {
		return err
	}
	if err := storecopy.CheckWhole(ctx, db); err != nil {
		return err
	}
	used, err := codes.HasSecret(ctx, db)
	if err == nil && !used {
		return store.ErrNoStore
	}
	return err
}

// setAside renames a store and its WAL. It returns the new name, or "" if there
// was no store.
func setAside(path string) (string, error) {
	kept := path + ".before-restore-" + time.Now().UTC().Format("20060102T150405.000Z")
	existed := exists(path)
	for _, suffix := range []string{"", walSuffix} {
		if err := renameIfThere(path+suffix, kept+suffix); err != nil {
			return "", err
		}
	}
	if err := os.Remove(path + "-shm"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if !existed {
		return "", nil
	}
	return kept, nil
}

func renameIfThere(from, to string) error {
	if !exists(from) {
		return nil
	}
	return durable.Rename(from, to)
}

// MarkRestored tells the nodes of a store, of any engine, that it has been put back
// by other means.
func MarkRestored(ctx context.Context, address, folder string) (err error) {
	address = storeAddress(address, folder)
	// Opening it for writing would set up a store where there is none.
	found, err := engines.Read(ctx, address)
	if err != nil {
		return err
	}
	if err := errors.Join(checkUsed(ctx, found), found.Close()); err != nil {
		return err
	}
	db, err := engines.Open(ctx, address)
	if err != nil {
		return err
	}
	return errors.Join(codes.MarkRestored(ctx, db), store.MarkCopied(ctx, db), db.Close())
}
