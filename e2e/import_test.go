package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/testenv"
)

type importedLink struct {
	link
	ImportedClicks int64     `json:"importedClicks"`
	ExpiresAt      time.Time `json:"expiresAt"`
}

func (s *server) exported(flags ...string) string {
	s.t.Helper()
	return s.shell.run(exitDone, append([]string{"export"}, flags...)...).stdout
}

func TestEveryRowOfTheYOURLSSamplesIsServed(t *testing.T) {
	t.Parallel()
	var exports [][]string
	for _, name := range []string{"yourls-dump.sql", "yourls-stats.json"} {
		s, sample := startServer(t, "--base-url", "https://s.example"), testenv.Shared(t, "imports/"+name)
		wantText(t, name, s.shell.run(exitDone, "import", sample).stdout, "13 imported (0 with a note)")
		old := fetch[importedLink](s.client, linkPath("Legacy-Key"))
		if old.ImportedClicks != 123456 || old.Clicks != 0 || old.Title != "" || !old.CreatedAt.Equal(time.Date(2012, 3, 4, 5, 6, 7, 0, time.UTC)) {
			t.Errorf("%s gave %+v", name, old)
		}
		before := s.exported()
		wantText(t, "a second import", s.shell.run(exitDone, "import", sample).stdout, "0 imported", "13 already there")
		if after := s.exported(); after != before {
			t.Errorf("a second import changed\n%s\ninto\n%s", before, after)
		}
		exports = append(exports, slices.Sorted(strings.Lines(before)))
		checkAll(t, s.list(""), s.main.follows)
		s.wantRedirect("idn", "https://xn--bcher-kva.example.com/")
	}
	if !slices.Equal(exports[0], exports[1]) {
		t.Errorf("the dump gave\n%s\nand the JSON\n%s", exports[0], exports[1])
	}
}

func TestEveryRowOfTheKuttSampleIsServedOrReported(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	printed := s.shell.run(exitDone, "import", testenv.Shared(t, "imports/kutt-links.json"))
	wantText(t, "the summary", printed.stdout, "7 imported (2 with a note)")
	wantText(t, "the report", printed.stderr, "(bad1): it was banned", "(locked): it had a password")
	s.wantStatus("bad1", http.StatusGone)
	s.wantStatus("locked", http.StatusGone)
	for _, code := range []string{"bad2", "zfQZ2Z", "Spring-Sale_24", "GPhMz4"} {
		must(t, s.main.follows(s.get(code)))
	}
	if got := fetch[importedLink](s.client, linkPath("flash")).ExpiresAt; !got.Equal(time.Date(2027, 1, 24, 2, 58, 54, 0, time.UTC)) {
		t.Errorf("flash expires at %v", got)
	}
}

func TestImportKeepsCodesAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.create(aliased("taken"))
	s.mustCall(http.MethodPost, "/domains", `{"host":"ours.example"}`)
	text := "Short link,Destination URL\n"
	for i, short := range []string{"old.example/taken", "old.example/api", "old.example", "old.example/Sale", "old.example/sALE", "old.example/Sale", "ours.example/taken"} {
		text += fmt.Sprintf("https://%s,%s\n", short, example(i))
	}
	printed := s.shell.run(exitFailed, "import", s.shell.file("dub.csv", text))
	wantText(t, "the report", printed.stderr, `row 2 (taken): the code "taken" is taken`, "row 3 (api): ", "row 4: the link has no code", "row 7 (Sale): ")
	wantText(t, "the summary", printed.stdout, "3 imported", "4 failed")
	s.wantRedirect("taken", example("taken"))
	s.wantRedirect("Sale", example(3))
	s.wantRedirect("sALE", example(4))
	s.wantRedirect("sale", example(3))
	ours := s.main
	ours.endpoint = s.main.named("ours.example")
	must(t, ours.reaches("taken", example(6)))
}

func TestImportRefusesAnOutsizedPasswordHash(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	file := s.shell.file("links.jsonl", `{"code":"a","longURL":"https://example.com/","passwordHash":"$argon2id$v=19$m=4194304,t=2,p=1$c2FsdHNhbHQ$AAAAAAAAAAAAAAAAAAAAAA"}`)
	wantText(t, "the report", s.shell.run(exitFailed, "import", file).stderr, "row 1 (a): ", "outsized parameters")
	s.wantStatus("a", http.StatusNotFound)
}

// startRestorable starts a server on which exports from its like can be restored.
func startRestorable(t *testing.T) *server {
	s := newServer(t, "--base-url", "https://s.example/go", "--mutable-links")
	s.basePath = "/go"
	s.start()
	s.mustCall(http.MethodPost, "/domains", `{"host":"ours.example"}`)
	return s
}

// startWithLinksOfEveryKind leaves out only passwords and bans.
func startWithLinksOfEveryKind(t *testing.T) *server {
	s := startRestorable(t)
	s.create(newLink{LongURL: "https://example.com/a,b?c=\"d\"", Title: `=1+2, "x"`, Tags: []string{"@a,b", "c|d", `"`}, Channel: "+sms", Redirect: 301, ForwardQuery: true})
	s.create(newLink{LongURL: "tel:+123", Alias: "-go/春", Title: "'quoted"})
	s.addUser("mei", "member").create(aliased("go/007"))
	s.createLimited(limitedLink{newLink: aliased("few"), MaxVisits: 50, VisitRate: "100/s", ExpiresAt: time.Date(2099, 1, 2, 3, 4, 5, 0, time.UTC)})
	s.createLimited(limitedLink{newLink: aliased("few"), Domain: "ours.example"})
	s.edit(s.create(aliased("off")).Code, change{Disabled: new(true)})
	s.mustCall(http.MethodDelete, linkPath(s.create(aliased("gone")).Code), "")
	s.mustCall(http.MethodPost, "/import", `{"links":[{"code":"OFF","longURL":"https://example.com/","clicks":7,"expiresAt":"2020-01-01T00:00:00Z"}]}`)
	s.wantRedirect("few", example("few"))
	s.awaitTotal("few", total{Clicks: 2})
	return s
}

func TestAnExportRestoresTheSameLinks(t *testing.T) {
	t.Parallel()
	from := startWithLinksOfEveryKind(t)
	restore := func(format string) *server {
		to, before := startRestorable(t), from.exported("--format", format)
		to.shell.run(exitDone, "import", to.shell.file("links", before))
		if after := to.exported("--format", format); after != before || strings.Count(after, "\n") < 8 {
			t.Errorf("the export\n%s\ncame back as\n%s", before, after)
		}
		to.wantStatus("gone", http.StatusGone)
		to.wantRefused(aliased("gone"), http.StatusConflict, "alias-taken")
		return to
	}
	restore("csv")
	from.createLimited(limitedLink{newLink: aliased("locked"), Password: "open sesame"})
	to := restore("jsonl")
	to.main.want(to.main.form("locked", "password", "open sesame"), http.StatusSeeOther)
}

func TestAnExportHoldsNoFormulaAndOnlyWhatItsReaderMaySee(t *testing.T) {
	t.Parallel()
	s := startWithLinksOfEveryKind(t)
	s.createLimited(limitedLink{newLink: aliased("locked"), Password: "open sesame"})
	s.addBan(ban{Code: "few"})
	s.shell.run(exitDone, "export", "-o", "links.csv")
	for _, cell := range slices.Concat(csvRows(t, s.shell.read("links.csv"))...) {
		if strings.IndexAny(cell, "=+-@") == 0 {
			t.Errorf("the cell %q would be a formula", cell)
		}
	}
	wantNoText(t, "the CSV", s.shell.read("links.csv"), "argon2")
	wantNoText(t, "a read key's export", s.exported("--key", s.addKey("admin", "read").Key), "argon2")
	for want, flags := range map[string][]string{"go/007": {"--key", s.addKey("mei", "full").Key}, "off": {"--status", "disabled"}} {
		if got := codes(decodeLines[link](t, s.exported(flags...))); !slices.Equal(got, []string{want}) {
			t.Errorf("the export with %s holds %v, want %s", flags[0], got, want)
		}
	}

	to := startRestorable(t)
	printed := to.shell.run(exitDone, "import", to.shell.file("links.csv", s.shell.read("links.csv")))
	wantText(t, "the report", printed.stderr, "(locked): it had a password", "(few): it was banned")
	to.wantStatus("locked", http.StatusGone)
	to.wantStatus("few", http.StatusGone)
}
