package e2e

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

func TestWebhooksArePausedInARestoredOrCopiedStore(t *testing.T) {
	t.Parallel()
	const notice = "duan webhook resume"
	for name, replaceStore := range map[string]func(s *server, backup string){
		"restore": func(s *server, backup string) {
			wantText(s.t, "the outcome", s.shell.run(exitDone, "restore", backup).stdout, notice)
		},
		"restore of a store's own file": func(s *server, backup string) {
			must(s.t, os.Rename(s.storePath(), backup))
			s.shell.run(exitDone, "restore", backup)
		},
		"restore in place": func(s *server, _ string) {
			wantText(s.t, "the outcome", s.shell.run(exitDone, "restore", "--in-place").stdout, notice)
		},
		"backup put in place": func(s *server, backup string) { must(s.t, os.Rename(backup, s.storePath())) },
		"plain copy put back after more use": func(s *server, _ string) {
			earlier, err := os.ReadFile(s.storePath())
			must(s.t, err)
			s.start()
			s.stop()
			must(s.t, os.WriteFile(s.storePath(), earlier, 0o600))
		},
		"copy": func(s *server, _ string) {
			to := "sqlite:" + filepath.Join(s.shell.home, "trial.db")
			wantText(s.t, "the outcome", s.shell.run(exitDone, "copy", "--from", "sqlite:"+s.storePath(), "--to", to).stdout, notice)
			s.flags = append([]string{"--store", to}, toLoopback...)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s, r := startServer(t, toLoopback...), startReceiver(t)
			hook := s.addWebhook(r.URL, "link.created")
			backup := s.backUp()
			s.stop()
			replaceStore(s, backup)
			s.start()
			s.create(aliased("trial"))
			s.awaitWebhook(hook.ID, func(w webhook) bool { return w.Paused && w.Waiting == 1 })
			wantText(t, "the list", s.shell.run(exitDone, "webhook", "list").stdout, "paused")
			wantText(t, "the page", s.signInByKey("admin").get("admin/webhooks", http.StatusOK).body, "Paused", "Resume")
			if got := r.requests(); len(got) > 0 {
				t.Fatalf("a paused webhook sent %v", got)
			}

			s.shell.run(exitDone, "webhook", "resume", hook.ID)
			s.restart()
			s.create(aliased("real"))
			r.await("link.created", 2)
		})
	}
}
