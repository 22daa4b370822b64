package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"duan/internal/lib/durable"
	"duan/internal/node/codes"
)

// folderMemory is what a data folder remembers of the store that it last served.
type folderMemory struct {
	// Store tells one store from another, wherever it is. Place is where it was.
	Store   string       `json:"store"`
	Place   string       `json:"place"`
	Counter codes.Memory `json:"counter"`
}

func memoryPath(folder string) string { return filepath.Join(folder, "store.json") }

// readMemory returns the zero folderMemory for a folder that has none.
func readMemory(folder string) (memory folderMemory, err error) {
	data, err := os.ReadFile(memoryPath(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return memory, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &memory)
	}
	if err != nil {
		return folderMemory{}, fmt.Errorf("reading %s: %w", memoryPath(folder), err)
	}
	return memory, nil
}

// hasServed reports whether a server of any release has run with a data folder.
func hasServed(folder string) bool {
	return exists(ClientPath(folder)) || exists(JournalPath(folder))
}

// JournalPath returns the folder of the click journal.
func JournalPath(folder string) string { return filepath.Join(folder, "journal") }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writeJSON replaces a file in one step, readable by its owner alone.
func writeJSON[T any](path string, value T) error {
	return durable.Write(path, func(out io.Writer) error { return json.NewEncoder(out).Encode(value) })
}
