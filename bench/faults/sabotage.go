package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"duan/internal/testlab/launch"
)

// sabotage is a defect that shows that a check can fail. It replaces some text in a
// copy of a source file, which the build takes in place of the real one.
type sabotage struct {
	name        string
	pkg, file   string
	sound, with string
}

var sabotages = []sabotage{
	{
		// A create is answered just before its commit.
		name: "durability", pkg: "duan/internal/service/links", file: "committer.go",
		sound: "stored, err := w.commit(context.Background(), rows)",
		with: `stored, err := slices.Repeat([]bool{true}, len(rows)), error(nil)
			time.AfterFunc(100*time.Millisecond, func() { w.commit(context.Background(), rows) })`,
	},
	{
		// A SQL store adds a shipment of clicks again when it is repeated.
		name: "clicks-twice", pkg: "duan/internal/store/sqlstore", file: "counts_write.go",
		sound: "err != nil || !fresh", with: "_ = fresh; err != nil",
	},
	{
		// Clicks reach the journal every 4 seconds.
		name: "clicks-lost", pkg: "duan/internal/node/clicks", file: "recorder.go",
		sound: "tick = time.Second", with: "tick = 4 * time.Second",
	},
	{
		// A node keeps a cached link that has changed.
		name: "invalidation", pkg: "duan/internal/server", file: "cluster.go",
		sound: "c.cache.Refresh", with: "func(context.Context, []string) error { return nil }",
	},
	{
		// A node reads other nodes' changes every 2.75 seconds.
		name: "slow-invalidation", pkg: "duan/internal/server", file: "cluster.go",
		sound: "changelog.PollEvery", with: "11*changelog.PollEvery",
	},
	{
		// Nobody queues the events that a killed node leaves behind.
		name: "events", pkg: "duan/internal/server", file: "events.go",
		sound: "e.outbox.Recover)", with: "e.outbox.Flush)",
	},
}

func sabotageNames() (names []string) {
	for _, s := range sabotages {
		names = append(names, s.name)
	}
	return names
}

// build builds duan in a folder, with the named defect if there is one.
func build(ctx context.Context, dir, defect string) (binary string, err error) {
	binary = filepath.Join(dir, "duan")
	if defect == "" {
		return binary, launch.BuildDuan(ctx, binary)
	}
	i := slices.Index(sabotageNames(), defect)
	if i < 0 {
		return "", fmt.Errorf("there is no defect %q: choose from %v", defect, sabotageNames())
	}
	overlay, err := sabotages[i].writeOverlay(ctx, dir)
	if err != nil {
		return "", err
	}
	return binary, launch.BuildDuan(ctx, binary, "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+overlay)
}

// overlay is the file that go build takes with -overlay.
type overlay struct {
	// Replace leads from a source file's path to that of its stand-in.
	Replace map[string]string
}

// writeOverlay fails unless the sound text is in its file exactly once.
func (s sabotage) writeOverlay(ctx context.Context, dir string) (path string, err error) {
	folder, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", s.pkg).Output()
	if err != nil {
		return "", fmt.Errorf("finding %s: %w", s.pkg, err)
	}
	original := filepath.Join(strings.TrimSpace(string(folder)), s.file)
	source, err := os.ReadFile(original)
	if err != nil {
		return "", err
	}
	if n := strings.Count(string(source), s.sound); n != 1 {
		return "", fmt.Errorf("the defect %s no longer applies: %s has %q %d times", s.name, original, s.sound, n)
	}
	standIn := filepath.Join(dir, s.file)
	broken := strings.Replace(string(source), s.sound, s.with, 1)
	if err := os.WriteFile(standIn, []byte(broken), 0o600); err != nil {
		return "", err
	}
	text, err := json.Marshal(overlay{Replace: map[string]string{original: standIn}})
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}
