package e2e

import (
	"archive/zip"
	"context"
	"database/sql"
	"errors"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/node/changelog"
	"duan/internal/store"
	"duan/internal/store/outbox"
	"duan/internal/store/sqlstore"
)

var freeze = flag.Bool("freeze", false, "save the sample as the archive of a format that has none")

// The sample is made on every run, so that it is ready for the next format and a
// new kind of record cannot be left out of it.
func TestTheSampleForFreezingHoldsEveryKindOfRecord(t *testing.T) {
	t.Parallel()
	s := startServer(t, frozenFlags...)
	f := frozen{AdminKey: s.key, Belongings: fillForCopy(s)}
	f.SinceFormat3 = fillSinceFormat3(s, f.Belongings)
	fillTheRest(s)
	s.inStore(func(db *sqlstore.SQLite) {
		// Only nodes that share a store log their changes.
		feed, _, err := changelog.NewSharedFeed(t.Context(), db, time.Now)
		must(t, err)
		must(t, feed.Follow(t.Context(), changelog.Links, func(context.Context, []string) error { return nil }))
		must(t, feed.Publish(t.Context(), changelog.Change{Topic: changelog.Links, Names: []string{"/once"}}, func(context.Context) error { return nil }))
		leaveAnIntent(t, db)
		for _, kind := range store.Kinds {
			if records, err := db.ListRecords(t.Context(), store.RecordQuery{Kind: kind, Limit: 1}); len(records) == 0 {
				t.Errorf("the sample has no record of the kind %q (%v)", kind, err)
			}
		}
	})
	folder := t.TempDir()
	leaveAJournal(s, folder, f.Belongings.Ordered.Code)

	s.restart()
	s.wantTotal(f.Belongings.Ordered.Code, total{Clicks: 1})
	f.noteAnswers(s)
	if *freeze {
		f.save(t, folder, frozenPath(store.Format))
	}
}

// leaveAnIntent does what a node does that crashes just before it files a report.
func leaveAnIntent(t *testing.T, db store.Store) {
	events := outbox.New(outbox.Config{Store: db, Awaited: func(outbox.Type) bool { return true }, Now: time.Now})
	crash := errors.New("crash")
	reported := outbox.Event{Code: "once"}.Ref()
	err := events.Report(t.Context(), reported, "unfiled", time.Now(), func() error { return crash })
	if !errors.Is(err, crash) {
		t.Fatal(err)
	}
}

func (f *frozen) noteAnswers(s *server) {
	f.Answers, f.Events = map[string]string{}, map[string]string{}
	// Dates in the store's zone give the same report before and after its days are merged.
	now := time.Now()
	period := "?interval=day&tz=" + frozenZone + "&from=" + now.AddDate(0, 0, -1).Format(time.DateOnly) + "&to=" + now.AddDate(0, 0, 2).Format(time.DateOnly)
	for _, route := range []string{
		"/stats" + period, "/stats" + period + "&channel=sms", "/stats" + period + "&tag=tag1", "/stats/top" + period,
		linkPath(f.Belongings.Bulk[0].Link.Code) + "/stats" + period, "/links?tag=tag3&limit=1000", "/links?longURL=" + nthCopied(7),
		"/export", "/users", "/teams", "/bans", "/domains", frozenFeed,
		"/conversions", "/campaigns/autumn", "/campaigns/autumn/groups?by=tier", "/stats" + period + "&campaign=autumn",
	} {
		f.Answers[route] = s.answer(route)
	}
	f.Events["/audit"], f.Events["/reports"] = s.answer("/audit"), s.answer("/reports")
}

// save archives a folder with the facts. It never replaces an archive.
func (f frozen) save(t *testing.T, folder, path string) {
	if t.Failed() {
		return
	}
	must(t, os.WriteFile(filepath.Join(folder, frozenFacts), []byte(encode(t, f)), 0o600))
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o644)
	must(t, err)
	archive := zip.NewWriter(file)
	must(t, errors.Join(archive.AddFS(os.DirFS(folder)), archive.Close(), file.Close()))
}

// fillTheRest adds what fillForCopy leaves out, and stops the server.
func fillTheRest(s *server) {
	s.addWebhook(refusedReceiver, append(slices.Clone(allEvents), "conversion.created")...)
	s.mustCall(http.MethodPost, "/conversions", `{"id":"2","code":"once","amount":"5","currency":"USD"}`)
	erased := s.create(aliased("erased"))
	must(s.t, s.main.follows(erased))
	s.awaitTotal(erased.Code, total{Clicks: 1})
	s.mustCall(http.MethodPost, "/links/erase", `{"code":"erased"}`)
	s.main.want(s.main.form("Docs/"+escape("文档")+"+", "reason", "Steals passwords"), http.StatusOK)
	admin := s.signIn("admin")
	admin.post("account", admin.token("account")+"&password="+frozenPassword, http.StatusSeeOther)
	s.loginToken("mei")
	s.createLimited(limitedLink{newLink: newLink{LongURL: example("rated"), Redirect: 307, ForwardQuery: true}, VisitRate: "5/m"})
	s.edit(s.create(aliased("disabled")).Code, change{Disabled: new(true)})
	s.create(newLink{LongURL: example("offer"), Campaign: "spring", ExternalID: "C-1"})
	s.mustCall(http.MethodPost, "/conversions", `{"id":"1","externalID":"C-1","amount":"5","currency":"USD"}`)
	s.mustCall(http.MethodPost, "/shares", `{"campaign":"spring"}`)
	s.mustCall(http.MethodPost, "/links/edit", `{"where":{"tag":"tag6"},"set":{"title":"Unfinished run"},"limit":1}`)
	s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"old","longURL":"https://example.com/old","clicks":41,"createdAt":"2015-01-02T03:04:05Z"}]}`)
	fillTeam(s)
	s.stop()
	provider := startProvider(s.t)
	s.flags = slices.Concat(frozenFlags, []string{"--codes", "snowflake"}, provider.flags("*"))
	s.start()
	s.create(newLink{LongURL: example("snowflake")})
	provider.signOn(s, employee("lin"))
	s.stop()
	// An order that fails leaves records too, and needs no authority.
	s.flags = []string{
		"--base-url", "https://short.test", "--auto-https", "--http-listen", anyPort,
		"--acme-directory", "https://" + strings.TrimPrefix(provider.URL, "http://"),
	}
	s.start()
	s.awaitCertificate("short.test", "failed")
	s.stop()
	s.flags = frozenFlags
}

// leaveAJournal copies into folder the store, and a journal with one click that
// the store has not seen. The server is left running.
func leaveAJournal(s *server, folder, code string) {
	s.start()
	db, err := sql.Open("sqlite", filepath.Join(s.data, "duan.db")+"?_txlock=immediate&_pragma=busy_timeout(60000)")
	must(s.t, err)
	defer db.Close()
	s.shell.run(exitDone, "backup", filepath.Join(folder, "duan.db"))
	lock, err := db.Begin()
	must(s.t, err)
	s.main.get(code, http.StatusFound)
	eventually(s.t, func() error {
		if s.metricValue("duan_click_journal_bytes") == 0 {
			return errors.New("the click is not in the journal")
		}
		return nil
	})
	must(s.t, errors.Join(os.CopyFS(filepath.Join(folder, "journal"), os.DirFS(filepath.Join(s.data, "journal"))), lock.Rollback()))
}
