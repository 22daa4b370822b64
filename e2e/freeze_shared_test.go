package e2e

import (
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

var freezeWith = flag.String("freeze-with", "", "a released binary, whose format is to be frozen on the shared engines")

// frozenLinks keeps the archives of the shared engines small.
const frozenLinks = 30

// freezeShared has a released binary make the sample on an engine, and saves that
// as the archive of its format.
func freezeShared(t *testing.T, name cluster.Engine, engine cluster.Dumper) {
	address := clustertest.NewStore(t, engine)
	relay := relayTo(t, address)
	s := newServer(t, frozenFlags...)
	s.shell.program = *freezeWith
	direct := s.shell.with("DUAN_STORE=" + address)
	s.shell = s.shell.with("DUAN_STORE=" + relay.URL)
	s.start()
	f := frozen{AdminKey: s.key, Belongings: fillWith(s, frozenLinks)}
	f.SinceFormat3 = fillSinceFormat3(s, f.Belongings)
	fillTheRest(s)

	// The journal gets one click that the store has seen, and one that it has not.
	folder, code := t.TempDir(), f.Belongings.Ordered.Code
	s.start()
	s.main.want(s.main.request(http.MethodHead, code), http.StatusFound)
	catchAClick(s, relay, code, folder)
	relay.Restore()
	s.awaitKeys()
	s.awaitTotal(code, total{Clicks: 1})
	s.restart()
	s.main.want(s.main.request(http.MethodHead, code), http.StatusFound)
	catchAClick(s, relay, code, folder)
	s.kill()
	dump, err := engine.Dump(t.Context(), address)
	must(t, err)
	must(t, os.WriteFile(filepath.Join(folder, frozenDump), []byte(dump), 0o600))

	s.shell = direct
	s.start()
	s.restart()
	s.wantTotal(code, total{Clicks: 2})
	f.noteAnswers(s)
	format := decode[struct{ Format int }](t, s.shell.run(exitDone, "version", "--json").stdout).Format
	f.save(t, folder, frozenSharedPath(format, name))
}

// catchAClick cuts the server off from its store, visits a cached link, and copies
// the segment that holds that click into folder's journal.
func catchAClick(s *server, relay *cluster.Relay, code, folder string) {
	relay.Cut()
	s.main.get(code, http.StatusFound)
	must(s.t, os.MkdirAll(filepath.Join(folder, "journal"), 0o700))
	eventually(s.t, func() error {
		segments, err := filepath.Glob(filepath.Join(s.data, "journal", "*.clicks*"))
		if err != nil || len(segments) != 1 {
			return fmt.Errorf("the journal has the segments %q", segments)
		}
		clicks, err := os.ReadFile(segments[0])
		if err != nil || len(clicks) == 0 {
			return errors.New("the click is not in the journal")
		}
		return os.WriteFile(filepath.Join(folder, "journal", filepath.Base(segments[0])), clicks, 0o600)
	})
}
