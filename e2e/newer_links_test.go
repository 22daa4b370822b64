package e2e

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"

	_ "modernc.org/sqlite"
)

// storedOptions stops the server, and gives its first link the options that a
// newer release might have written, unless those are empty. It returns the
// options that the link had, and starts the server again.
func (s *server) storedOptions(newer string) (had string) {
	s.t.Helper()
	s.stop()
	db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db"))
	must(s.t, err)
	must(s.t, db.QueryRow("SELECT options FROM duan_links ORDER BY created LIMIT 1").Scan(&had))
	if newer != "" {
		_, err = db.Exec("UPDATE duan_links SET options = ?", newer)
		must(s.t, err)
	}
	must(s.t, db.Close())
	s.start()
	return had
}

func TestAnEditKeepsTheOptionsOfANewerRelease(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	request := newLink{LongURL: example("a"), Title: "old"}
	made := s.create(request)
	s.storedOptions(`{"title":"old","later":{"n":1}}`)
	must(t, s.main.follows(made))
	if again := s.create(request); again.Code == made.Code {
		t.Error("a link with unknown options was reused for a request without them")
	}
	s.edit(made.Code, change{Title: new("new")})
	if got, want := s.storedOptions(""), `{"later":{"n":1},"title":"new"}`; got != want {
		t.Errorf("the options are %s, want %s", got, want)
	}
}

func TestALinkThatNeedsANewerReleaseGives503(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	made := s.create(newLink{LongURL: example("a"), Title: "old"})
	s.storedOptions(`{"needs":99,"onlyOnSundays":true}`)
	s.wantStatus(made.Code, http.StatusServiceUnavailable)
	s.wantStatus(made.Code+"+", http.StatusServiceUnavailable)
	s.wantCallRefused(http.MethodPatch, linkPath(made.Code), `{"title":"x"}`, http.StatusServiceUnavailable, "unavailable")
	s.wantCallRefused(http.MethodGet, "/export", "", http.StatusServiceUnavailable, "unavailable")
}
