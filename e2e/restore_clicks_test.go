package e2e

import (
	"database/sql"
	"net/http"
	"syscall"
	"testing"
)

func TestClicksOnLostLinksGoToNobodyAfterARestore(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	meiKey, otherKey := s.addUser("mei", "member").key, s.addUser("other", "member").key
	s.withKey(meiKey).create(aliased("kept"))
	backup := s.backUp()

	// The store takes no clicks, so they stay in the journal.
	db, err := sql.Open("sqlite", s.storePath()+"?_pragma=busy_timeout(10000)")
	must(t, err)
	_, err = db.ExecContext(t.Context(), "CREATE TRIGGER full BEFORE INSERT ON duan_counts BEGIN SELECT RAISE(ABORT, 'full'); END")
	must(t, err)
	must(t, db.Close())
	for _, alias := range []string{"lost", "hers-again", "his-now"} {
		s.main.get(s.withKey(meiKey).create(aliased(alias)).Code, http.StatusFound)
	}
	s.main.get("kept", http.StatusFound)
	s.stopWithClicksLeft()

	s.restoreByCommand(backup)
	s.start()
	s.withKey(meiKey).create(aliased("hers-again"))
	s.withKey(otherKey).create(aliased("his-now"))
	s.restart()

	s.wantTotal("kept", total{Clicks: 1})
	s.wantTotal("hers-again", total{})
	s.wantTotal("his-now", total{})
	mei := s.withKey(meiKey)
	if got := fetch[total](mei, "/stats"); got.Clicks != 1 {
		t.Errorf("her links have %+v", got)
	}
	ranking := mei.mustCall(http.MethodGet, "/stats/top", "").body
	wantText(t, "her ranking", ranking, "kept")
	wantNoText(t, "her ranking", ranking, "hers-again", "his-now")
}

// stopWithClicksLeft stops a server whose store refuses clicks, which it reports as a failure.
func (s *server) stopWithClicksLeft() {
	s.t.Helper()
	s.transport.CloseIdleConnections()
	if s.process.Stop(syscall.SIGTERM) == nil {
		s.t.Fatal("the server shipped its clicks")
	}
	wantText(s.t, "the log", s.stderr.String(), "clicks stay in the journal")
}
