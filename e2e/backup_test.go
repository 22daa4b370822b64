package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

func TestBackupOfALiveStoreRestores(t *testing.T) {
	s := startServer(t, "--base-url", "https://go.example")
	first := s.create(newLink{LongURL: example("first"), Alias: "first", Tags: []string{"kept"}})
	s.wantRedirect(first.Code, first.LongURL)
	s.awaitTotal(first.Code, total{Clicks: 2})
	s.shell.run(0, "ban", "add", "--host", "bad.example")

	var serial atomic.Int64
	var mu sync.Mutex
	var acknowledged []link
	creating := startLoad(t, 4, func(int) error {
		made, _, err := s.tryCreate(newLink{LongURL: example(serial.Add(1))})
		if err == nil {
			mu.Lock()
			defer mu.Unlock()
			acknowledged = append(acknowledged, made)
		}
		return err
	})
	creating.awaitSteps(t, 300)
	mu.Lock()
	before := acknowledged
	mu.Unlock()

	restored := newServer(t, "--base-url", "https://go.example")
	must(t, os.MkdirAll(restored.data, 0o700))
	s.shell.run(0, "backup", filepath.Join(restored.data, "duan.db"))
	want := s.shell.run(0, "export", "--tag", "kept").stdout
	s.stop()
	creating.wait(t)

	restored.start()
	checkAll(t, before, restored.public.follows)
	restored.client = restored.withKey(s.key)
	commands := restored.shell.with("DUAN_KEY=" + s.key)
	if got := commands.run(0, "export", "--tag", "kept").stdout; got != want {
		t.Errorf("the restored store exports\n%swant\n%s", got, want)
	}
	restored.wantRefused(newLink{LongURL: "https://bad.example/"}, 403, "banned")
	restored.wantReused(newLink{LongURL: before[0].LongURL}, before[0])
}

func TestBackupsBesideTheStoreHarmNeitherItNorThemselves(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	file := filepath.Join(s.data, "duan.db")
	for _, target := range []string{file, file + "-wal"} {
		if got := s.shell.run(1, "backup", target).stderr; !strings.Contains(got, "part of a store") {
			t.Errorf("a backup to %s says %q", target, got)
		}
	}
	made := s.create(newLink{LongURL: example("after")})
	s.shell.run(0, "backup", file+".backup")
	s.restart()
	s.wantRedirect(made.Code, made.LongURL)
	_, err := os.Stat(file + ".backup")
	must(t, err)
}
