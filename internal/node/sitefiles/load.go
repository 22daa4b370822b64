package sitefiles

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path"
	"strings"

	"golang.org/x/text/unicode/norm"

	"duan/internal/link"
)

// The limits of a folder.
const (
	MaxFiles = 100
	MaxSize  = 256 << 10
	// maxDepth is how many folders a file may lie in, .well-known included.
	maxDepth = 4
)

const wellKnown = ".well-known"

// Load reads the files at the top of a folder, and those under its .well-known. It
// follows no symbolic link out of the folder, and logs what it leaves out.
func Load(folder string, log *slog.Logger) (Files, error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return Files{}, err
	}
	defer root.Close()
	l := loader{from: root.FS(), log: log, files: Files{byName: map[string]*File{}, folded: map[string]bool{}}}
	if err := l.readFolder(".", 0); err != nil {
		return Files{}, err
	}
	if len(l.files.byName) == 0 {
		log.Warn("the folder of site files has nothing to serve", "folder", folder)
	}
	return l.files, nil
}

type loader struct {
	from  fs.FS
	log   *slog.Logger
	files Files
}

func (l *loader) readFolder(folder string, depth int) error {
	if depth > maxDepth {
		return fmt.Errorf("%s lies more than %d folders deep", folder, maxDepth)
	}
	entries, err := fs.ReadDir(l.from, folder)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if err := l.readEntry(path.Join(folder, entry.Name()), depth); err != nil {
			return err
		}
	}
	return nil
}

func (l *loader) readEntry(name string, depth int) error {
	if strings.HasPrefix(path.Base(name), ".") && name != wellKnown {
		l.log.Info("a hidden file is not served", "file", name)
		return nil
	}
	info, err := fs.Stat(l.from, name)
	switch {
	case err != nil:
		return fmt.Errorf("%w; a symbolic link must be relative, and lead to a file within the folder", err)
	case info.IsDir() && (name == wellKnown || depth > 0):
		return l.readFolder(name, depth+1)
	case info.IsDir():
		l.log.Warn("a folder of site files is not served, since only .well-known is", "folder", name)
		return nil
	case !info.Mode().IsRegular():
		return fmt.Errorf("%s is not an ordinary file", name)
	case name == "-":
		return fmt.Errorf("%s is the dashboard's address; rename the file", name)
	case len(l.files.byName) == MaxFiles:
		return fmt.Errorf("the folder has more than %d files to serve", MaxFiles)
	}
	return l.readFile(name)
}

func (l *loader) readFile(name string) error {
	opened, err := l.from.Open(name)
	if err != nil {
		return err
	}
	defer opened.Close()
	body, err := io.ReadAll(io.LimitReader(opened, MaxSize+1))
	if err != nil {
		return err
	}
	if len(body) > MaxSize {
		return fmt.Errorf("%s is larger than %d KiB", name, MaxSize>>10)
	}
	file := &File{ContentType: contentType(name, body), Body: body}
	if mistake := likelyMistake(name, file); mistake != "" {
		l.log.Warn("a site file is served as it is, but "+mistake, "file", name)
	}
	name = norm.NFC.String(name) // macOS may spell it otherwise
	l.files.byName[name] = file
	l.files.folded[link.Fold(name)] = true
	return nil
}

// likelyMistake says why a phone may not accept a file, or returns "".
func likelyMistake(name string, file *File) string {
	switch {
	case strings.HasPrefix(path.Base(name), appleFile+"."):
		return "iOS asks for " + appleFile + " with no extension"
	case name == "assetlinks.json":
		return "Android asks for it in " + wellKnown
	case strings.HasSuffix(name, ".txt.txt"), strings.HasSuffix(name, ".json.txt"):
		return "an editor seems to have added .txt to its name"
	case file.ContentType != jsonType:
		return ""
	case bytes.HasPrefix(file.Body, []byte("\uFEFF")):
		return "it starts with a byte order mark; save it as UTF-8 without one"
	case !json.Valid(file.Body):
		return "it is not valid JSON in UTF-8"
	}
	return ""
}
