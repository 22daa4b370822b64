package cli

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"duan/internal/lib/sheet"
)

// openInput opens a file that will be read several times.
func openInput(path string) (file sheet.File, closer io.Closer, err error) {
	if info, err := os.Stat(path); err != nil {
		return file, nil, err
	} else if file.Size = info.Size(); !info.Mode().IsRegular() {
		return file, nil, fmt.Errorf("%s is not a plain file; it has to be read more than once", path)
	}
	f, err := os.Open(path)
	file.ReaderAt, file.Name = f, filepath.Base(path)
	return file, f, err
}

// writeOutput has write fill a file, or standard output if path is empty or "-".
// The file takes its name only once it is whole and on disk, so a failure never
// spoils one that was there.
func (c Console) writeOutput(path string, mode fs.FileMode, write func(io.Writer) error) error {
	if path == "" || path == "-" {
		return write(c.Out)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file; use -o - for standard output", path)
	} else if err == nil && belongsToStore(path) {
		return fmt.Errorf("%s is part of a store, which replacing it would destroy; choose another name", path)
	} else if err == nil {
		mode = info.Mode().Perm()
	}
	partial := filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+"."+rand.Text()[:8]+".part")
	file, err := os.OpenFile(partial, os.O_CREATE|os.O_EXCL|os.O_WRONLY, mode)
	if err != nil {
		return fmt.Errorf("%s cannot be written: %w", path, errors.Unwrap(err))
	}
	defer func() { _ = os.Remove(partial) }()
	buffer := bufio.NewWriterSize(file, 256<<10)
	if err := write(buffer); err != nil {
		file.Close()
		return err
	}
	if err := errors.Join(buffer.Flush(), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(partial, path)
}

// belongsToStore knows a SQLite store's files by the lock file beside them.
func belongsToStore(path string) bool {
	_, err := os.Stat(strings.TrimSuffix(strings.TrimSuffix(path, "-wal"), "-shm") + ".lock")
	return err == nil
}
