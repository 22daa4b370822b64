// Package durable writes files so that a crash leaves either the old one or the
// whole of the new one.
package durable

import (
	"errors"
	"io"
	"os"
	"path/filepath"
)

// Write has fill write a file, readable by its owner alone. Until it is whole
// and on disk, the file has a hidden name that ends in ".part".
func Write(path string, fill func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*.part")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(fill(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return Rename(file.Name(), path)
}

// Rename renames a file and, on systems that allow it, puts the new name on disk.
func Rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	if folder, err := os.Open(filepath.Dir(to)); err == nil {
		_ = folder.Sync()
		folder.Close()
	}
	return nil
}
