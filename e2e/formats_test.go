package e2e

import (
	"archive/zip"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"time"

	"duan/internal/node/audit"
	"duan/internal/service/abuse"
	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

// frozen is what is known of a data folder that a release left behind. It is kept
// in the folder's archive, which is never made again: see freeze_test.go.
type frozen struct {
	AdminKey   string
	Belongings belongings
	// Answers are the bodies that the release gave, by route. Events are apart, since
	// a server removes them when they are old.
	Answers, Events map[string]string
}

const (
	frozenFacts    = "frozen.json"
	frozenPassword = "a-password-of-format-one"
)

func frozenPath(format int) string { return fmt.Sprintf("testdata/format-%d.zip", format) }

var frozenFlags = []string{"--base-url", "http://short.test", "--mutable-links"}

// wantWithin fails unless got has all the JSON values of want. It may have new fields.
func wantWithin(t *testing.T, place string, got, want json.RawMessage) {
	t.Helper()
	var gotFields, wantFields map[string]json.RawMessage
	var gotItems, wantItems []json.RawMessage
	switch {
	case string(got) == string(want):
	case json.Unmarshal(want, &wantFields) == nil && json.Unmarshal(got, &gotFields) == nil:
		for name, value := range wantFields {
			wantWithin(t, place+"."+name, gotFields[name], value)
		}
	case json.Unmarshal(want, &wantItems) == nil && json.Unmarshal(got, &gotItems) == nil && len(gotItems) == len(wantItems):
		for i, value := range wantItems {
			wantWithin(t, fmt.Sprintf("%s[%d]", place, i), gotItems[i], value)
		}
	default:
		t.Fatalf("%s is %.300s, want %.300s", place, got, want)
	}
}

// answer returns a route's body, with JSON Lines as a list.
func (c client) answer(route string) string {
	return encode(c.t, decodeLines[json.RawMessage](c.t, c.mustCall(http.MethodGet, route, "").body))
}

// inStore opens the store of a server that is not running.
func (s *server) inStore(work func(*sqlstore.SQLite)) {
	db, err := sqlstore.OpenSQLite(s.t.Context(), filepath.Join(s.data, "duan.db"))
	must(s.t, err)
	work(db)
	must(s.t, db.Close())
}

func TestADataFolderOfEveryFormatOpensWhole(t *testing.T) {
	t.Parallel()
	for format := 1; format <= store.Format; format++ {
		archive, err := zip.OpenReader(frozenPath(format))
		if format == store.Format && errors.Is(err, fs.ErrNotExist) {
			break // A format is frozen when it is released.
		}
		must(t, err)
		defer archive.Close()
		facts, err := fs.ReadFile(archive, frozenFacts)
		must(t, err)
		was, s := decode[frozen](t, string(facts)), newServer(t, frozenFlags...)
		must(t, os.CopyFS(s.data, archive))
		s.inStore(func(db *sqlstore.SQLite) { was.wantEvents(t, db) })

		// The first stop ships the journal. Days are then merged, as they will be in time.
		s.start()
		s.stop()
		s.inStore(func(db *sqlstore.SQLite) {
			must(t, db.MergeDays(t.Context(), store.QuarterOf(time.Now().AddDate(0, 0, 2)).Day()))
		})
		s.start()
		s.client = s.withKey(was.AdminKey)
		for route, want := range was.Answers {
			wantWithin(t, route, []byte(s.answer(route)), []byte(want))
		}
		was.wantWorking(s)
	}
}

func (f frozen) wantEvents(t *testing.T, db store.Store) {
	entries, err := audit.NewLog(db, slog.Default(), time.Now).Page(t.Context(), "", audit.MaxPage)
	must(t, err)
	wantWithin(t, "the audit log", []byte(encode(t, []audit.Page{entries})), []byte(f.Events["/audit"]))
	reports, err := abuse.NewReports(db, nil, time.Now).Page(t.Context(), "", audit.MaxPage)
	must(t, err)
	wantWithin(t, "the reports", []byte(encode(t, []abuse.ReportPage{reports})), []byte(f.Events["/reports"]))
}

func (f frozen) wantWorking(s *server) {
	f.Belongings.wantWorking(s)
	checkAll(s.t, f.Belongings.Bulk, func(r result) error { return s.public.follows(*r.Link) })
	for i, r := range f.Belongings.Bulk {
		s.wantReused(newLink{LongURL: nthCopied(i), Channel: r.Link.Channel, Tags: r.Link.Tags}, *r.Link)
	}
	elsewhere := s.main
	elsewhere.endpoint = s.main.named("go.example")
	elsewhere.want(elsewhere.form("elsewhere", "password", "open sesame"), http.StatusSeeOther)
	viewer{port: s.main}.post("sign-in", "name=admin&password="+frozenPassword, http.StatusSeeOther)
	must(s.t, s.main.follows(s.create(newLink{LongURL: example("new")})))
}
