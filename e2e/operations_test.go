package e2e

import (
	"database/sql"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	_ "modernc.org/sqlite" // registers the driver
)

const chosenKey = "a-key-chosen-by-the-operator"

func TestAPINeedsAKey(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--mutable-links")
	l := s.create(newLink{LongURL: example(1)})
	const one = `{"longURL":"https://example.org"}`
	for _, key := range []string{"", s.key[:len(s.key)-1], s.key + "x"} { // within the limit on wrong keys
		for _, r := range []request{
			{method: http.MethodPost, target: "/links", body: one},
			{method: http.MethodPost, target: "/data/shorten", body: one},
			{method: http.MethodPost, target: "/links/batch", body: `{"links":[` + one + `]}`},
			{method: http.MethodGet, target: "/links"},
			{method: http.MethodGet, target: linkPath(l.Code)},
			{method: http.MethodPatch, target: linkPath(l.Code), body: one},
			{method: http.MethodDelete, target: linkPath(l.Code)},
		} {
			_, err := s.withKey(key).call(r.method, r.target, r.body)
			wantProblem(t, err, http.StatusUnauthorized, "unauthorized")
		}
	}
	wantListed(t, s, "", l)
	s.wantRedirect(l.Code, l.LongURL)
	wantText(t, "the description", s.main.get("api/v1/openapi.json", http.StatusOK).body, `"openapi"`, "/links/batch")
}

func TestAdminKeyIsTheWayBackIn(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l, madeKey := s.create(newLink{LongURL: example(1)}), s.key
	s.restart()
	s.withKey(madeKey).get(l.Code)
	s.stop()
	must(t, os.Remove(s.savedPath()))
	s.start()
	if s.key == "" {
		wantText(t, "what a server without a key says", s.stdout.String()+s.stderr.String(), "--admin-key")
	}
	s.stop()
	s.flags = []string{"--admin-key", chosenKey}
	s.start()
	s.withKey(chosenKey).wantReused(newLink{LongURL: example(1)}, l)

	s.flags = []string{"--admin-key", chosenKey + "-2"}
	s.restart()
	_, err := s.withKey(chosenKey).call(http.MethodGet, "/links", "")
	wantProblem(t, err, http.StatusUnauthorized, "unauthorized")
}

func TestKeysAreInNoLogAndNoFileButTheClients(t *testing.T) {
	t.Parallel()
	const wrongKey = "a-key-with-a-typing-mistake"
	for _, flags := range [][]string{nil, {"--admin-key", chosenKey}} {
		s := startServer(t, flags...)
		l := s.create(newLink{LongURL: example("reset?token=private-token")})
		s.wantRedirect(l.Code+"?session=private-session", l.LongURL)
		s.withKey(wrongKey).wantRefused(newLink{LongURL: example(1)}, http.StatusUnauthorized, "unauthorized")
		s.wantRefused(newLink{LongURL: "https://me:private-password@example.com"}, http.StatusUnprocessableEntity, "invalid-url")
		s.stop()

		if s.stderr.String() == "" {
			t.Error("the server logged nothing")
		}
		wantNoText(t, "the output", s.stdout.String()+s.stderr.String(), s.key, chosenKey, wrongKey, "private-")
		must(t, filepath.WalkDir(s.data, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || path == s.savedPath() {
				return err
			}
			content, err := os.ReadFile(path)
			if text := string(content); strings.Contains(text, s.key) || strings.Contains(text, chosenKey) {
				t.Errorf("%s holds a key", path)
			}
			return err
		}))
		info, err := os.Stat(s.savedPath())
		must(t, err)
		if info.Mode().Perm() != 0o600 {
			t.Errorf("the client's file has the mode %v", info.Mode())
		}
	}
}

func TestVisitorsPortHasNoAPIOrMetrics(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for _, path := range []string{"api/v1/links", "api/v1/openapi.json", "-/metrics"} {
		r := s.public.request(http.MethodGet, path)
		r.header.Set("Authorization", "Bearer "+s.key)
		if public, main := s.public.do(r), s.main.do(r); public.status != http.StatusNotFound || main.status != http.StatusOK {
			t.Errorf("%s gave %d on the visitors' port and %d on the main one", path, public.status, main.status)
		}
	}
}

func TestHealthNeedsNoKey(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.wantStatus("-/healthz", http.StatusOK)
	s.wantStatus("-/readyz", http.StatusOK)
}

func (s *server) metrics() string {
	s.t.Helper()
	r := s.main.request(http.MethodGet, "-/metrics")
	r.header.Set("Authorization", "Bearer "+s.key)
	return s.main.do(r).body
}

func TestMetricsCountVisitsAndTakeNoLabelFromARequest(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.main.get("-/metrics", http.StatusUnauthorized)
	l := s.create(newLink{LongURL: example(1), Alias: "from-request"})
	for range 3 {
		s.wantRedirect(l.Code, l.LongURL)
	}
	s.wantStatus("from-request-too", http.StatusNotFound)
	s.get(l.Code)
	s.main.do(s.main.request("FROM-REQUEST", "api/v1/from-request"))

	metrics := s.metrics()
	wantNoText(t, "the metrics", strings.ToLower(metrics), "from-request")
	for _, want := range []string{`duan_visits_total\{.*\} 6`, `duan_visits_total\{.*\} 2`, `go_goroutines \d+`} {
		if !regexp.MustCompile(`(?m)^` + want + `$`).MatchString(metrics) {
			t.Errorf("no line of the metrics matches %s:\n%s", want, metrics)
		}
	}
}

func TestSecondServerOnOneFileIsRefusedAndHarmsNothing(t *testing.T) {
	t.Parallel()
	first := startServer(t)
	l, saved := first.create(newLink{LongURL: example(1)}), first.saved()
	first.wantRedirect(l.Code, l.LongURL)

	sameFolder, sameFile := newServer(t), newServer(t, "--store", "sqlite:"+filepath.Join(first.data, "duan.db"))
	sameFolder.useData(first.data)
	for _, second := range []*server{sameFolder, sameFile} {
		wantText(t, "the refusal", second.refusedStart(), "already")
	}
	if first.saved() != saved {
		t.Error("the refused server changed the client's file")
	}
	first.restart()
	first.wantTotal(l.Code, total{Clicks: 2})
}

// changeStore runs a statement on the SQLite file of a stopped server.
func (s *server) changeStore(statement string) {
	s.t.Helper()
	db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db"))
	must(s.t, err)
	defer db.Close()
	_, err = db.Exec(statement)
	must(s.t, err)
}

func TestStoreThatCannotBeReadRightlyIsRefused(t *testing.T) {
	t.Parallel()
	for named, damage := range map[string]string{
		"newer version": `UPDATE duan_records SET body = '{"format":9999}' WHERE name = CAST('least format' AS BLOB)`,
		"secret":        "DELETE FROM duan_records",
	} {
		s := startServer(t)
		s.create(newLink{LongURL: example(1)})
		s.stop()
		s.changeStore(damage)
		wantText(t, "the refusal", s.refusedStart(), named)
	}
}
