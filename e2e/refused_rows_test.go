package e2e

import (
	"database/sql"
	"errors"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

func TestARowThatTheDatabaseRefusesFailsAloneAsInternal(t *testing.T) {
	t.Run("sqlite", func(t *testing.T) {
		s := startServer(t)
		s.stop()
		db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db"))
		must(t, err)
		_, err = db.Exec("CREATE TRIGGER picky BEFORE INSERT ON duan_links WHEN NEW.url LIKE '%refused%'" +
			" BEGIN SELECT RAISE(ABORT, 'picky'); END")
		must(t, errors.Join(err, db.Close()))
		s.start()
		wantRefusedRowsFailAlone(t, s)
	})
	t.Run("postgres", func(t *testing.T) {
		engine := clustertest.Start(t, cluster.Postgres).(*cluster.SQL)
		store := clustertest.NewStore(t, engine)
		s := startServer(t, "--store", store)
		must(t, engine.Exec(t.Context(), cluster.Database(store),
			"ALTER TABLE duan_links ADD CONSTRAINT picky CHECK (url NOT LIKE '%refused%')"))
		wantRefusedRowsFailAlone(t, s)
	})
}

func wantRefusedRowsFailAlone(t *testing.T, s *server) {
	s.wantRefused(newLink{LongURL: example("refused")}, http.StatusInternalServerError, "internal")
	var requests []newLink
	for _, name := range []string{"a", "refused-1", "b", "c", "refused-2"} {
		requests = append(requests, newLink{LongURL: example(name)})
	}
	for i, r := range s.createBatch(requests) {
		switch {
		case strings.Contains(requests[i].LongURL, "refused"):
			if r.Error == nil || r.Error.Reason != "internal" || strings.Contains(r.Error.Detail, "picky") {
				t.Errorf("%s gave %+v", requests[i].LongURL, r)
			}
		case r.Error != nil:
			t.Errorf("%s gave %v", requests[i].LongURL, r.Error)
		default:
			s.wantRedirect(r.Link.Code, requests[i].LongURL)
		}
	}
	s.stop()
	wantText(t, "the log", s.stderr.String(), "picky")
}
