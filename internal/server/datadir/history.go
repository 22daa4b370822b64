package datadir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"duan/internal/lib/durable"
	"duan/internal/node/codes"
	"duan/internal/server/engines"
	"duan/internal/store"
)

// restoredSuffix names an empty file beside a SQLite store. It says that the
// store has come from a backup, until a server has noted that in the store.
const restoredSuffix = ".restored"

// storeAddress returns the store that --store and --data name.
func storeAddress(chosen, folder string) string {
	return cmp.Or(chosen, "sqlite:"+filepath.Join(folder, "duan.db"))
}

// History is what a data folder knows of a store before that is opened.
type History struct {
	// Address is the store's.
	Address string

	folder string
	memory folderMemory
	// expected is set if the folder has served a store at this address.
	expected bool
}

// ReadHistory takes the values of --data and --store. It comes before the store is opened, which
// would make a missing SQLite file, and wipe out the signs that one is a backup.
func ReadHistory(folder, chosenStore string, log *slog.Logger) (History, error) {
	past := History{folder: folder, Address: storeAddress(chosenStore, folder)}
	var err error
	if past.memory, err = readMemory(past.folder); err != nil {
		log.Warn("what the data folder remembers of its store is being replaced", "error", err)
	}
	past.expected = past.memory.Place == engines.PlaceOf(past.Address)
	path, isFile := engines.SQLitePath(past.Address)
	if !isFile {
		return past, nil
	}

	file := realPath(path)
	locked := exists(file + ".lock")
	// A folder of format 1 has no memory, but has the key that its first start saved.
	if exists(ClientPath(past.folder)) && (locked || chosenStore == "") {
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

func (p History) errEmpty() error {
	return fmt.Errorf("the store %s is missing or empty, though the data folder %s has been used, and every link "+
		"would give 404; check --store, or restore a backup (`duan restore`), or start afresh with an empty --data folder",
		engines.PlaceOf(p.Address), p.folder)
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

// Check refuses an empty store in place of a used one, and tells the store
// if it has been restored. It comes before the store's secret is made.
func (p History) Check(ctx context.Context, records store.Store) error {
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
	path, isFile := engines.SQLitePath(p.Address)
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

// Counter returns what the folder remembers of a store's counter, which is nothing if it last served another.
func (p History) Counter(storeID string, log *slog.Logger) codes.Memory {
	if p.memory.Store == storeID {
		return p.memory.Counter
	}
	if p.memory.Store != "" {
		log.Warn("this is another store than the data folder last served", "last", p.memory.Place)
	}
	return codes.Memory{}
}

// SaveCounter has the folder remember a store and its counter.
func (p History) SaveCounter(storeID string, counter codes.Memory) error {
	return writeJSON(memoryPath(p.folder), folderMemory{Store: storeID, Place: engines.PlaceOf(p.Address), Counter: counter})
}
