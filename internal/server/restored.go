package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"duan/internal/lib/durable"
	"duan/internal/node/codes"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

// restoredSuffix names an empty file beside a SQLite store. It says that the
// store has come from a backup, until a server has noted that in the store.
const restoredSuffix = ".restored"

// storeAddress returns the store that --store and --data name.
func storeAddress(chosen, folder string) string {
	return cmp.Or(chosen, "sqlite:"+filepath.Join(folder, "duan.db"))
}

// storePast is what a data folder knows of a store before that is opened.
type storePast struct {
	folder  string
	address string
	memory  folderMemory
	// expected is set if the folder has served a store at this address.
	expected bool
}

// recallStore comes before the store is opened, which would make a missing
// SQLite file and wipe out the signs that one is a backup.
func (n *node) recallStore() (storePast, error) {
	past := storePast{folder: n.settings.Data, address: storeAddress(n.settings.Store, n.settings.Data)}
	var err error
	if past.memory, err = readMemory(past.folder); err != nil {
		n.log.Warn("what the data folder remembers of its store is being replaced", "error", err)
	}
	past.expected = past.memory.Place == placeOf(past.address)
	path, isFile := SQLitePath(past.address)
	if !isFile {
		return past, nil
	}

	file := realPath(path)
	locked := exists(file + ".lock")
	// A folder of format 1 has no memory, but has the key that its first start saved.
	if exists(localPath(past.folder)) && (locked || n.settings.Store == "") {
		past.expected = true
	}
	header, err := readHeader(file)
	switch {
	case err != nil:
		return past, err
	case len(header) == 0 && past.expected:
		return past, past.errEmpty()
	case len(header) == 0:
		return past, nil
	case isBackup(header) || !locked && !hasServed(past.folder):
		return past, markFile(file)
	}
	return past, nil
}

func (p storePast) errEmpty() error {
	return fmt.Errorf("the store %s is missing or empty, though the data folder %s has been used, and every link "+
		"would give 404; check --store, or restore a backup (`duan restore`), or start afresh with an empty --data folder",
		placeOf(p.address), p.folder)
}

// realPath follows symbolic links, as the store does for its lock.
func realPath(path string) string {
	if file, err := filepath.EvalSymlinks(path); err == nil {
		return file
	}
	return path
}

// readHeader returns the start of a SQLite file, or nothing if it is missing.
func readHeader(path string) ([]byte, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, 100))
}

// isBackup reports whether a SQLite file is one that no server has opened yet.
// Servers use a WAL, and what `duan backup` writes does not, in any release.
func isBackup(header []byte) bool {
	const writeVersion, rollbackJournal = 18, 1
	return len(header) > writeVersion && header[writeVersion] == rollbackJournal
}

func markFile(path string) error {
	return durable.Write(path+restoredSuffix, func(io.Writer) error { return nil })
}

// checkAgainst refuses an empty store in place of a used one, and tells the store
// if it has been restored. It comes before the store's secret is made.
func (p storePast) checkAgainst(ctx context.Context, records store.Store) error {
	used, err := codes.HasSecret(ctx, records)
	if err != nil {
		return err
	}
	if !used && p.expected {
		some, err := records.List(ctx, store.Query{Limit: 1})
		if err != nil {
			return err
		}
		// One that has links has only lost its secret, and is refused for that next.
		if len(some) == 0 {
			return p.errEmpty()
		}
	}
	path, isFile := SQLitePath(p.address)
	marker := realPath(path) + restoredSuffix
	if !isFile || !exists(marker) {
		return nil
	}
	if used {
		if err := codes.MarkRestored(ctx, records); err != nil {
			return err
		}
	}
	return os.Remove(marker)
}

// storeID tells the store from others, and stays the same in its copies.
func (n *node) storeID() string { return fmt.Sprintf("%.4x", n.secret.Derive("store id")) }

// guardCounter starts what keeps a restored store from giving out codes again.
func (n *node) guardCounter(ctx context.Context, past storePast) (err error) {
	id := n.storeID()
	var remembered codes.Memory
	if past.memory.Store == id {
		remembered = past.memory.Counter
	} else if past.memory.Store != "" {
		n.log.Warn("this is another store than the data folder last served", "last", past.memory.Place)
	}
	n.guard, err = codes.NewGuard(ctx, codes.GuardConfig{
		Options: n.settings.Options, Records: n.store, LastWrite: n.lastWrite,
		Memory: remembered, Log: n.log, Now: n.now,
		Remember: func(counter codes.Memory) error {
			return writeJSON(memoryPath(past.folder), folderMemory{Store: id, Place: placeOf(past.address), Counter: counter})
		},
	})
	if err != nil {
		return err
	}
	n.atClose("writing the counter's checkpoint", n.guard.Close)
	n.every(codes.CheckpointEvery, "writing the counter's checkpoint", n.guard.Checkpoint)
	return nil
}

// lastWrite returns the latest time that the store's own contents show it in use.
// Asking for a backup is in the audit log, so for a backup that is when it was made.
func (n *node) lastWrite(ctx context.Context) (time.Time, error) {
	last, err := accounts.FirstStart(ctx, n.store)
	if err != nil {
		return last, err
	}
	acts, err := audit.NewLog(n.store, n.log, n.now).Page(ctx, "", 1)
	if err != nil {
		return last, err
	}
	if len(acts.Entries) > 0 {
		last = acts.Entries[0].Time
	}
	newest, err := n.store.List(ctx, store.Query{Limit: 1})
	// An imported link can claim any time.
	if len(newest) > 0 && newest[0].CreatedAt.After(last) && newest[0].CreatedAt.Before(n.now()) {
		last = newest[0].CreatedAt
	}
	return last, err
}

// sinceRestore tells the keys in Redis from those that an earlier life of the
// store left there, which hold its lost links and its count.
func (n *node) sinceRestore(storeID string) string {
	if at := n.guard.RestoredAt(); !at.IsZero() {
		return fmt.Sprintf("%s-%x", storeID, at.UnixMicro())
	}
	return storeID
}
