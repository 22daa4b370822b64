package e2e

import (
	"bytes"
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"testing"
)

// codeBook makes links, and fails if one gets a code that another has had.
type codeBook struct {
	t    testing.TB
	seen map[string]bool
}

func newCodeBook(t testing.TB) codeBook { return codeBook{t, map[string]bool{}} }

// fill makes some links, and returns the last.
func (b codeBook) fill(s *server) link {
	b.t.Helper()
	made := s.createAll(numberedLinks(len(b.seen), 150))
	for _, l := range made {
		if b.seen[l.Code] {
			b.t.Fatalf("%s was given out twice", l.Code)
		}
		b.seen[l.Code] = true
	}
	return made[len(made)-1]
}

func (s *server) backUp() string {
	s.t.Helper()
	file := filepath.Join(s.t.TempDir(), "backup.db")
	s.shell.run(exitDone, "backup", file)
	return file
}

func (s *server) storePath() string { return filepath.Join(s.data, "duan.db") }

func fileBytes(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return data
}

// copyIntoPlace restores a file by hand.
func (s *server) copyIntoPlace(backup string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(s.data, 0o700))
	must(s.t, os.RemoveAll(s.storePath()+"-wal"))
	must(s.t, os.RemoveAll(s.storePath()+"-shm"))
	must(s.t, os.WriteFile(s.storePath(), fileBytes(s.t, backup), 0o600))
}

func (s *server) restoreByCommand(backup string) { s.shell.run(exitDone, "restore", backup) }

func TestOneBackupRestoredAgainAndAgainNeverRepeatsACode(t *testing.T) {
	t.Parallel()
	for name, flags := range map[string][]string{"default": nil, "short": {"--code-order", "plain", "--code-length", "1"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			first, book := startServer(t, flags...), newCodeBook(t)
			kept := book.fill(first)
			backup := first.backUp()
			original := fileBytes(t, backup)
			lost := book.fill(first)
			first.kill()

			for _, restore := range []func(*server, string){(*server).restoreByCommand, (*server).copyIntoPlace} {
				for _, s := range []*server{first, newServer(t, flags...)} {
					restore(s, backup)
					s.start()
					made := book.fill(s)
					s.wantRedirect(kept.Code, kept.LongURL)
					s.wantStatus(lost.Code, http.StatusNotFound)
					if name == "default" && len(made.Code) > len(lost.Code)+1 {
						t.Errorf("codes grew from %s to %s", lost.Code, made.Code)
					}
					s.stop()
				}
			}
			beside, err := os.ReadDir(filepath.Dir(backup))
			must(t, err)
			if !bytes.Equal(fileBytes(t, backup), original) || len(beside) != 1 {
				t.Errorf("the backup has changed, or has company: %v", beside)
			}
		})
	}
}

func TestACopyOfAStoppedStoreRepeatsNoCode(t *testing.T) {
	t.Parallel()
	flags := []string{"--code-order", "plain"}
	s, book := startServer(t, flags...), newCodeBook(t)
	book.fill(s)
	s.stop()
	snapshot := filepath.Join(t.TempDir(), "data")
	must(t, os.CopyFS(snapshot, os.DirFS(s.data)))
	s.start()
	book.fill(s)
	s.stop()

	for _, s := range []*server{s, newServer(t, flags...)} {
		s.copyIntoPlace(filepath.Join(snapshot, "duan.db"))
		s.start()
		book.fill(s)
		s.stop()
	}
	// With the whole folder put back, nothing shows it, and the operator must say so.
	s.useData(snapshot)
	s.shell.run(exitDone, "restore", "--in-place")
	s.start()
	book.fill(s)
}

func TestARestoreCanBeUndoneFromTheFileThatItKept(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	backup := s.backUp()
	later := s.create(aliased("later"))
	s.kill() // The link is then in the WAL alone.
	s.restoreByCommand(backup)
	kept, err := filepath.Glob(s.storePath() + ".before-restore-*Z")
	if err != nil || len(kept) != 1 {
		t.Fatalf("the old store is kept as %q", kept)
	}
	s.restoreByCommand(kept[0])
	s.start()
	s.wantRedirect(later.Code, later.LongURL)
}

func TestRestoreRefusesWhatIsNoSoundBackupAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := newCodeBook(t).fill(s)
	backup := s.backUp()
	wantText(t, "the refusal", s.shell.run(exitFailed, "restore", backup).stderr, "stop it first")
	s.stop()

	whole := string(fileBytes(t, backup))
	for name, content := range map[string]string{
		"empty.db": "", "links.csv": "code,url\n", "cut.db": whole[:len(whole)/2],
		"zeroed.db": whole[:len(whole)-4096] + string(make([]byte, 4096)),
	} {
		refusal := s.shell.run(exitFailed, "restore", s.shell.file(name, content)).stderr
		wantText(t, "the refusal", refusal, name, "nothing was changed")
	}
	wantText(t, "the refusal", s.shell.run(exitFailed, "restore", s.storePath()).stderr, "--in-place")
	s.shell.run(exitFailed, "restore", "--in-place", "--data", s.shell.home)
	s.shell.run(exitUsage, "restore")
	s.start()
	s.wantRedirect(made.Code, made.LongURL)
	wantNoText(t, "the log", s.stderr.String(), "restored")
}

func TestAMissingOrEmptyStoreInAUsedFolderIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(aliased("printed"))
	backup := s.backUp()
	s.stop()
	must(t, os.Truncate(s.storePath(), 0))
	wantText(t, "the refusal", s.refusedStart(), "missing or empty", "duan restore")
	must(t, os.Remove(s.storePath()))
	wantText(t, "the refusal", s.refusedStart(), "missing or empty")
	// A folder of format 1 has no memory of its store.
	must(t, os.Remove(filepath.Join(s.data, "store.json")))
	wantText(t, "the refusal", s.refusedStart(), "missing or empty")

	s.restoreByCommand(backup)
	s.start()
	s.wantRedirect(made.Code, made.LongURL)
}

func TestScheduledBackupsRestoreAndShowInTheMetrics(t *testing.T) {
	t.Parallel()
	folder := filepath.Join(t.TempDir(), "backups")
	s := startServer(t, "--backup-dir", folder, "--backup-every", "1s", "--backup-keep", "1")
	made := s.create(aliased("kept"))
	const metric = "duan_last_backup_timestamp_seconds"
	eventually(t, func() error {
		if s.metricValue(metric) <= float64(made.CreatedAt.Unix()) {
			return errors.New("no backup has been begun since the link was made")
		}
		return nil
	})
	s.stop()
	files, err := filepath.Glob(filepath.Join(folder, "*"))
	if err != nil || len(files) != 1 {
		t.Fatalf("the folder holds %q", files)
	}
	elsewhere := newServer(t)
	elsewhere.restoreByCommand(files[0])
	elsewhere.start()
	elsewhere.wantRedirect(made.Code, made.LongURL)
}
