// Package datadir looks after a node's data folder: what the commands need to reach the node, what
// the folder remembers of its store, and putting a backup in that store's place.
package datadir

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Choose returns folder, or if that is empty the default one.
func Choose(folder string) (string, error) {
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

// Client is what a server leaves in its data folder for the commands.
type Client struct {
	Server string `json:"server"`
	Key    string `json:"key"`
	// Certificate is the file of the certificate that the server shows there, if it has HTTPS.
	Certificate string `json:"certificate,omitempty"`
}

// ClientPath returns the file that holds a Client.
func ClientPath(folder string) string { return filepath.Join(folder, "client.json") }

// ReadClient returns what a server left in folder, which is empty if none has.
func ReadClient(folder string) (local Client, err error) {
	data, err := os.ReadFile(ClientPath(folder))
	if errors.Is(err, os.ErrNotExist) {
		return local, nil
	}
	if err == nil {
		err = json.Unmarshal(data, &local)
	}
	if err != nil {
		return Client{}, fmt.Errorf("reading %s: %w", ClientPath(folder), err)
	}
	return local, nil
}

// Save leaves c in a folder.
func (c Client) Save(folder string) error { return writeJSON(ClientPath(folder), c) }
