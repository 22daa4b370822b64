package e2e

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"duan/internal/testlab/cluster"
)

// strandMove starts a move whose target does not answer, and waits until it reports. The
// function that it returns interrupts the command, and gives what that printed.
func strandMove(s *server, relay *cluster.Relay) (interrupt func() string) {
	relay.Cut()
	command, printed := s.shell.command(s.t.Context(), "copy", "--live", "--to", relay.URL), &output{}
	command.Stderr = printed
	must(s.t, command.Start())
	eventually(s.t, func() error {
		if !strings.Contains(printed.String(), "0%: starting") {
			return fmt.Errorf("the command has printed %q", printed)
		}
		return nil
	})
	return func() string {
		_ = command.Process.Signal(syscall.SIGINT) // It may have ended.
		if command.Wait() == nil {
			s.t.Errorf("the command succeeded: %s", printed)
		}
		relay.Restore()
		return printed.String()
	}
}

// aRunningServiceMovesAndGrows moves from SQLite under load, after three tries that break off.
func aRunningServiceMovesAndGrows(t *testing.T, target string) {
	flags := slices.Concat(toLoopback, []string{
		"--admin-key", sharedAdminKey, "--base-url", "http://short.test", "--mutable-links", "--keep-clicks", "1d",
	})
	s := startServer(t, flags...)
	r := startReceiver(t)
	r.status.Store(http.StatusServiceUnavailable)
	hook := s.addWebhook(r.URL, "link.created")
	b := fillWith(s, frozenLinks)
	s.restart()

	relay := relayTo(t, target)
	wantText(t, "the interrupted move", strandMove(s, relay)(), "interrupted")
	loseCommit(relay, nthCopied(0))
	wantText(t, "the broken move", s.shell.run(exitFailed, "copy", "--live", "--to", relay.URL).stderr, "stays on SQLite")
	wantText(t, "a start on half a move", newServer(t, "--store", target).refusedStart(), "has not finished")
	ended := strandMove(s, relay)
	s.kill()
	ended()
	s.start()

	// No request may fail from here on.
	const mostVisits = 1_000_000
	limited := s.createLimited(limitedLink{
		newLink:   newLink{LongURL: example("limited"), Campaign: "spring"},
		MaxVisits: mostVisits,
	})
	var spent atomic.Int64
	var halt atomic.Bool
	edits := startLoad(t, 2, func(client int) error {
		if halt.Load() {
			return errUnreachable
		}
		// A move ends only if the target can take writes faster than they come.
		time.Sleep(20 * time.Millisecond)
		_, err := s.tryEdit(b.Bulk[1+client].Link.Code, change{Title: new(fmt.Sprint(spent.Add(1)))})
		return errors.Join(err, s.main.follows(limited))
	})
	first := port{api: s.withKey(sharedAdminKey), visits: s.main}
	load := startLedger(t, first)
	load.awaitSteps()
	moved := s.shell.run(exitDone, "copy", "--live", "--to", target)
	wantText(t, "the outcome", moved.stdout, "Copied and verified.", cluster.Database(target), "Writes were paused for")
	load.awaitSteps()
	edits.awaitSteps(t, edits.steps.Load()+10)
	halt.Store(true)
	edits.wait(t)
	load.stop()
	if failed := load.failures.Load(); failed > 0 {
		t.Errorf("%d requests failed", failed)
	}
	wantText(t, "a repeat", s.shell.run(exitDone, "copy", "--live", "--to", target).stdout, "now runs on")
	wantText(t, "a backup", s.shell.run(exitFailed, "backup", "after.db").stderr, "only SQLite")

	joiner := startServer(t, append(flags, "--store", target)...)
	pair := nodePair{first, {api: joiner.withKey(sharedAdminKey), visits: joiner.main}}
	pair.run(t, aNewLinkResolvesAtOnceWhereItWasJustMissed, changesReachTheOtherNode)
	found := joiner.withKey(sharedAdminKey).create(newLink{LongURL: example("needle")})
	if got := codes(s.list("q=needle")); !slices.Equal(got, []string{found.Code}) {
		t.Errorf("a search on the node that moved gives %q", got)
	}

	s.stop()
	wantText(t, "a start on the old store", s.refusedStart(), "moved to", cluster.Database(target))
	joiner.restart()
	api := joiner.withKey(sharedAdminKey)
	load.port = port{api: api, visits: joiner.main}
	clicks := fetch[total](api, "/stats")
	if kept, _ := api.feed("limit=1000"); int64(len(kept)) != clicks.Clicks+clicks.Bots {
		t.Errorf("%d clicks are kept, of %+v", len(kept), clicks)
	}
	load.audit()
	type figures struct{ Links, ClickedLinks, Clicks, UsedVisits int64 }
	if got := fetch[figures](api, "/campaigns/spring"); got != (figures{Links: 1, ClickedLinks: 1, Clicks: spent.Load()}) {
		t.Errorf("after %d visits the campaign has %+v", spent.Load(), got)
	}
	if got := fetch[figures](api, linkPath(limited.Code)).UsedVisits; got != spent.Load() {
		t.Errorf("%d visits are spent, want %d", got, spent.Load())
	}
	b.wantWorking(joiner)
	r.status.Store(http.StatusOK)
	api.testWebhook(hook.ID)
	r.await("link.created", len(api.list("limit=1000"))+len(api.list("status=deleted")))
}

func TestAMoveIsRefusedWithItsCauseAndKeepsNoPassword(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const password = "s3cret-word"
	printed := ""
	for target, want := range map[string]string{
		"sqlite:other.db": "postgres://",
		"postgres://duan:" + password + "@127.0.0.1:1/duan":          "stays on SQLite",
		"postgres://duan:" + password + "%zz@127.0.0.1:port/duan":    "stays on SQLite",
		"postgres://duan@127.0.0.1:1/duan?password=" + password:      "stays on SQLite",
		"mysql://duan:" + password + "@127.0.0.1:1/duan?colour=blue": "stays on SQLite",
		"mongodb://duan:" + password + "/@127.0.0.1:1/duan":          "stays on SQLite",
		"postgres://duan:" + password + "?a@127.0.0.1:1/duan":        "percent-encode",
		"postgres://duan:a@" + password + "@127.0.0.1:1/duan":        "percent-encode",
	} {
		refusal := s.shell.run(exitFailed, "copy", "--live", "--to", target).stderr
		wantText(t, "the refusal of "+target, refusal, want)
		wantNoText(t, "the refusal of "+target, refusal, "\uFFFD")
		printed += refusal
	}
	s.shell.run(exitUsage, "copy", "--live", "--from", "sqlite:a.db", "--to", "postgres://127.0.0.1:1/duan")
	s.shell.run(exitUsage, "copy", "--to", "postgres://127.0.0.1:1/duan")
	must(t, s.main.follows(s.create(aliased("still"))))
	s.stop()
	wantNoText(t, "what was printed", printed+s.stderr.String(), password)
	must(t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		if strings.Contains(string(content), password) {
			t.Errorf("%s holds the password", path)
		}
		return err
	}))
}
