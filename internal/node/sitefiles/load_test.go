package sitefiles

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func symlink(t *testing.T, target, path string) {
	t.Helper()
	if err := os.Symlink(target, path); err != nil {
		t.Fatal(err)
	}
}

func TestAFolderPastALimitOrWithAWayOutIsRefused(t *testing.T) {
	for want, fill := range map[string]func(folder string){
		"larger than 256 KiB": func(folder string) { write(t, folder+"/big.txt", strings.Repeat("x", MaxSize+1)) },
		"more than 100 files": func(folder string) {
			for i := range MaxFiles {
				write(t, fmt.Sprintf("%s/%d.txt", folder, i), "")
			}
		},
		"within the folder": func(folder string) {
			write(t, folder+"/../secret", "")
			symlink(t, "../secret", folder+"/b.txt")
		},
		"folders deep": func(folder string) { symlink(t, ".", folder+"/.well-known/again") },
	} {
		folder := t.TempDir() + "/site"
		write(t, folder+"/.well-known/a.txt", strings.Repeat("x", MaxSize))
		fill(folder)
		if _, err := Load(folder, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// Kubernetes mounts a ConfigMap like this.
func TestSymbolicLinksWithinTheFolderAreFollowed(t *testing.T) {
	folder := t.TempDir()
	write(t, folder+"/..data/.well-known/assetlinks.json", "[]")
	symlink(t, "..data/.well-known", folder+"/.well-known")
	files, err := Load(folder, slog.New(slog.DiscardHandler))
	if got := strings.Join(files.Names(), " "); err != nil || got != ".well-known/assetlinks.json" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFileThatPhonesMayRefuseIsServedWithAWarning(t *testing.T) {
	for _, c := range []struct{ name, content, want string }{
		{".well-known/assetlinks.json", "\uFEFF[]", "byte order mark"},
		{".well-known/apple-app-site-association", "{“applinks”:{}}", "not valid JSON"},
		{".well-known/apple-app-site-association.json", "{}", "no extension"},
		{"assetlinks.json", "[]", "in .well-known"},
		{"MP_verify_x.txt.txt", "x", "added .txt"},
	} {
		folder := t.TempDir()
		write(t, filepath.Join(folder, c.name), c.content)
		var log strings.Builder
		files, err := Load(folder, slog.New(slog.NewTextHandler(&log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		if string(files.Find(c.name).Body) != c.content || !strings.Contains(log.String(), c.want) {
			t.Errorf("%s was changed, or the log lacks %q:\n%s", c.name, c.want, &log)
		}
	}
}
