package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"duan/internal/testlab/launch"
)

//go:embed testdata/clock.go
var clockSource string

// patch replaces some text in a copy of a source file, which the build takes in place of the real one.
type patch struct {
	pkg, file   string
	sound, with string
}

// overlay is the file that go build takes with -overlay.
type overlay struct {
	// Replace leads from a source file's path to that of its stand-in.
	Replace map[string]string
}

// build builds duan in a folder, with a clock that can be stepped, and with the named defect if there is one.
func build(ctx context.Context, dir, defect string) (binary string, err error) {
	clockFile, clocked, err := clockPatch.apply(ctx)
	if err != nil {
		return "", err
	}
	sources := map[string]string{clockFile: clocked, filepath.Join(filepath.Dir(clockFile), "stepped_clock.go"): clockSource}
	if defect != "" {
		sabotage, found := sabotages[defect]
		if !found {
			return "", fmt.Errorf("there is no defect %q: choose from %v", defect, sabotageNames())
		}
		file, broken, err := sabotage.apply(ctx)
		if err != nil {
			return "", err
		}
		sources[file] = broken
	}
	path, err := writeOverlay(dir, sources)
	if err != nil {
		return "", err
	}
	binary = filepath.Join(dir, "duan")
	return binary, launch.BuildDuan(ctx, binary, "GOFLAGS="+os.Getenv("GOFLAGS")+" -overlay="+path)
}

// apply returns the file's path and its new text. It fails unless the sound text is there exactly once.
func (p patch) apply(ctx context.Context) (path, text string, err error) {
	folder, err := exec.CommandContext(ctx, "go", "list", "-f", "{{.Dir}}", p.pkg).Output()
	if err != nil {
		return "", "", fmt.Errorf("finding %s: %w", p.pkg, err)
	}
	path = filepath.Join(strings.TrimSpace(string(folder)), p.file)
	source, err := os.ReadFile(path)
	if err != nil {
		return "", "", err
	}
	if n := strings.Count(string(source), p.sound); n != 1 {
		return "", "", fmt.Errorf("a patch no longer applies: %s has %q %d times", path, p.sound, n)
	}
	return path, strings.Replace(string(source), p.sound, p.with, 1), nil
}

// writeOverlay takes the texts of source files by their paths.
func writeOverlay(dir string, sources map[string]string) (path string, err error) {
	all := overlay{Replace: make(map[string]string)}
	for original, text := range sources {
		standIn := filepath.Join(dir, filepath.Base(original))
		if err := os.WriteFile(standIn, []byte(text), 0o600); err != nil {
			return "", err
		}
		all.Replace[original] = standIn
	}
	text, err := json.Marshal(all)
	if err != nil {
		return "", err
	}
	path = filepath.Join(dir, "overlay.json")
	return path, os.WriteFile(path, text, 0o600)
}
