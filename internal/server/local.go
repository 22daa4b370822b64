package server

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// DataFolder returns folder, or if that is empty the default one.
func DataFolder(folder string) (string, error) {
	if folder != "" {
		return folder, nil
	}
	base := os.Getenv("XDG_DATA_HOME")
	var err error
	switch {
	case base != "":
	case runtime.GOOS == "windows":
		base, err = os.UserCacheDir() // %LocalAppData%, which does not roam
	case runtime.GOOS == "darwin":
		base, err = os.UserConfigDir()
	default:
		base, err = os.UserHomeDir()
		base = filepath.Join(base, ".local", "share")
	}
	if err != nil {
		return "", fmt.Errorf("there is no data folder for this user (%w); name one with --data", err)
	}
	return filepath.Join(base, "duan"), nil
}

// Local is what a server leaves in its data folder for the commands.
type Local struct {
	Server string `json:"server"`
	Key    string `json:"key"`
	// Certificate is the file of the certificate that the server shows there, if it has HTTPS.
	Certificate string `json:"certificate,omitempty"`
}

func localPath(folder string) string { return filepath.Join(folder, "client.json") }

// ReadLocal returns what a server left in folder, which is empty if none has.
func ReadLocal(folder string) (local Local, err error) {
	data, err := os.ReadFile(localPath(folder))
	if errors.Is(err, os.ErrNotExist) {
		return local, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &local)
	}
	if err != nil {
		return Local{}, fmt.Errorf("reading %s: %w", localPath(folder), err)
	}
	return local, nil
}

func (l Local) write(folder string) error { return writeJSON(localPath(folder), l) }

// commandName returns how the user runs this program.
func commandName() string {
	if strings.Contains(os.Args[0], "go-build") {
		return "go run ./cmd/duan"
	}
	return os.Args[0]
}
