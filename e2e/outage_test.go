package e2e

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/testlab/cluster/clustertest"

	_ "modernc.org/sqlite" // to get in the server's way
)

// openStoreFile connects to the server's SQLite file, as another program might.
func (s *server) openStoreFile() *sql.DB {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db")+"?_txlock=immediate&_pragma=busy_timeout(60000)")
	must(s.t, err)
	s.t.Cleanup(func() { db.Close() })
	return db
}

// lockStore keeps the server from writing to its store until unlock is called.
func (s *server) lockStore() (unlock func()) {
	s.t.Helper()
	db := s.openStoreFile()
	tx, err := db.BeginTx(s.t.Context(), nil)
	must(s.t, err)
	return func() { must(s.t, errors.Join(tx.Rollback(), db.Close())) }
}

// readMetric returns the value of a series, which must exist.
func (s *server) readMetric(series string) int64 {
	s.t.Helper()
	root := s.client
	root.prefix = s.basePath
	resp, err := root.call(http.MethodGet, "/-/metrics", "")
	must(s.t, err)
	_, text, _ := strings.Cut(resp.body, "\n"+series+" ")
	var value float64
	_, err = fmt.Sscan(text, &value)
	must(s.t, err)
	return int64(value)
}

func (s *server) awaitMetricAbove(series string, floor int64) {
	s.t.Helper()
	eventually(s.t, func() error {
		if value := s.readMetric(series); value <= floor {
			return fmt.Errorf("%s is %d, want more than %d", series, value, floor)
		}
		return nil
	})
}

func (s *server) awaitLogged(text string) {
	s.t.Helper()
	eventually(s.t, func() error {
		if !strings.Contains(s.stderr.String(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

// burst makes 800 visits over both listeners.
func (s *server) burst(l link) (visits int64) {
	s.t.Helper()
	checkAll(s.t, make([]struct{}, 400), func(struct{}) error { return errors.Join(s.main.follows(l), s.public.follows(l)) })
	return 800
}

func TestALockedStoreDelaysClicksUnderLoadAndLosesNone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example(1)})
	unlock := s.lockStore()
	visits := s.burst(l)
	s.awaitLogged("clicks wait until the store takes them")
	visits += s.burst(l)
	s.wantTotal(l.Code, total{})
	unlock()
	s.awaitTotal(l.Code, total{Clicks: visits})
	if lost := s.readMetric("duan_clicks_lost_total"); lost != 0 {
		t.Errorf("%d clicks are said to be lost", lost)
	}
}

func (s *server) journalSizeOnDisk() (size int64) {
	s.t.Helper()
	files, err := os.ReadDir(filepath.Join(s.data, "journal"))
	must(s.t, err)
	for _, file := range files {
		info, err := file.Info()
		must(s.t, err)
		size += info.Size()
	}
	return size
}

func TestClicksThatAFullJournalCannotTakeWaitInMemory(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--journal-size", "64KiB")
	l := s.create(newLink{LongURL: example(1)})
	unlock := s.lockStore()
	visits := s.burst(l)
	s.awaitMetricAbove("duan_click_journal_bytes", 0)
	visits += s.burst(l) + s.burst(l)
	s.awaitLogged("the click journal is full")
	if size := s.journalSizeOnDisk(); size == 0 || size > 64<<10 {
		t.Errorf("the journal has %d bytes", size)
	}
	unlock()
	s.awaitTotal(l.Code, total{Clicks: visits})
	if lost := s.readMetric("duan_clicks_lost_total"); lost != 0 {
		t.Errorf("%d clicks are said to be lost", lost)
	}
}

func TestAnUnreadableStoreGivesVisitors503ForWhatIsNotCached(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	cached, cold := s.create(newLink{LongURL: example(1)}), s.create(newLink{LongURL: example(2)})
	s.restart()
	s.wantRedirect(cached.Code, cached.LongURL)
	db := s.openStoreFile()
	_, err := db.ExecContext(t.Context(), "ALTER TABLE duan_links RENAME TO hidden")
	must(t, err)
	s.wantRedirect(cached.Code, cached.LongURL)
	for _, v := range s.listeners() {
		resp := v.get(cold.Code, http.StatusServiceUnavailable)
		wantText(t, "the page", resp.body, "try again")
		wantNoText(t, "the page", resp.body, "SQL", "table")
		if resp.header.Get("Retry-After") == "" || !strings.Contains(resp.header.Get("Cache-Control"), "no-store") {
			t.Errorf("got the headers %v", resp.header)
		}
	}
	_, err = s.call(http.MethodGet, linkPath(cold.Code)+"/stats", "")
	wantProblem(t, err, http.StatusServiceUnavailable, "unavailable")

	_, err = db.ExecContext(t.Context(), "ALTER TABLE hidden RENAME TO duan_links")
	must(t, err)
	s.wantRedirect(cold.Code, cold.LongURL)
	s.awaitTotal(cached.Code, total{Clicks: 4})
	s.awaitTotal(cold.Code, total{Clicks: 2})
}

func TestMetricsAreServedWhileTheStoreIsAway(t *testing.T) {
	t.Parallel()
	postgres, err := clustertest.Lab(t).Postgres(t.Context())
	clustertest.Check(t, err)
	address, err := postgres.NewStore(t.Context())
	must(t, err)
	relay := relayTo(t, address)
	s := startServer(t, nodeFlags(relay.URL)...)
	relay.Cut()
	s.awaitMetricAbove("duan_changes_behind_seconds", 3)
	s.wantCallRefused(http.MethodGet, "/links", "", http.StatusServiceUnavailable, "unavailable")
	if failed := s.readMetric(`duan_api_seconds_count{code="500"}`); failed != 0 {
		t.Errorf("%d calls got 500", failed)
	}
}
