package importer

import (
	"strings"
	"testing"

	"duan/internal/files/export"
	"duan/internal/files/filestest"
	"duan/internal/link"
)

func TestOnePageOfManyWarnsThatRowsAreMissing(t *testing.T) {
	const one = `{"code":"a","url":"b"}`
	for text, says := range map[string]string{
		`{"total":2500,"data":[` + one + `]}`:                                   "1 of the 2500 links",
		`{"shortUrls":{"data":[` + one + `],"pagination":{"totalItems":2500}}}`: "1 of the 2500 links",
		`{"shortUrls":{"data":[` + one + `],"pagination":{"pagesCount":3}}}`:    "1 of the 3 pages",
		`{"links":{"link_1":` + one + `},"stats":{"total_links":"2500"}}`:       "1 of the 2500 links",
		strings.Repeat(`{"total":3,"data":[`+one+`]}`+"\n", 2):                  "2 of the 3 links",
	} {
		load(t, text).wantNotes(t, says)
	}
	if j := load(t, strings.Repeat(`{"total":2,"data":[`+one+`]}`+"\n", 2)); j.Notes != "" {
		t.Errorf("all the pages give %s", j.Notes)
	}
}

func TestAFileWithoutLinksGetsAWarning(t *testing.T) {
	for _, text := range []string{"", "\ufeff\r\n", "[]", "code,url\n", "CREATE TABLE u (keyword text, url text);"} {
		load(t, text).wantNotes(t, "Warning: the file is empty of links")
	}
}

func TestADumpMayQuoteItsNamesInAnyWay(t *testing.T) {
	text := testdata(t, "sql-quotes.sql")
	bracketed := strings.NewReplacer(` "`, " [", `("`, "([", `"`, "]").Replace(text)
	for _, text := range []string{text, bracketed} {
		if r := load(t, text).only(t); r.Code != "qa" || r.Title != "A page" || r.Clicks != 3 {
			t.Errorf("%s gives %+v", text, r)
		}
	}
}

func TestAZeroDateCostsOnlyTheCreationTime(t *testing.T) {
	j := load(t, testdata(t, "zero-date.sql"))
	j.WantSaid(t, `row 2: the creation time "0000-00-00 00:00:00" is not a date`)
	if len(j.Records) != 2 {
		t.Errorf("the records are %+v", j.Records)
	}
}

func TestAnOwnExportNeverChangesALinksDomain(t *testing.T) {
	line := func(host, domain string) string {
		return `{"code":"sale","domain":"` + domain + `","shortURL":"https://` + host + `/sale","longURL":"` + target +
			`","exactCase":false}` + "\n"
	}
	j := load(t, line("go.example", "go.example")+line("old.example", ""))
	j.wantNotes(t, `lacks "go.example"`)
	j.WantSaid(t, `row 1: it is on "go.example"`)
	if got := j.only(t).ShortURL; got != "https://old.example/sale" {
		t.Errorf("%s came in", got)
	}
	// Here the export's further domain has become the default one.
	j = load(t, line("old.example", "")+line("s.example", "s.example"))
	j.WantSaid(t, `row 1: it is on "old.example"`)
	if got := j.only(t).Domain; got != "s.example" {
		t.Errorf("the link of %q came in", got)
	}
}

func TestHostsThatWillBeMergedAreNamedFirst(t *testing.T) {
	j := load(t, "short_url,url\na.example/x,b\nhttps://B.example/x,b\ns.example/go/y,b\nz,b\n")
	j.wantNotes(t, `Links of "a.example", "b.example" will be merged into the default domain, s.example`)
}

func TestALinkToAnotherOfTheFilesLinksGetsItsDestinationAndLimits(t *testing.T) {
	const ours = "https://s.example/go/"
	j := load(t, "code,url,expires,disabled\n"+
		"flyer,"+ours+"Hop,,\nhop,"+ours+"end,,\nend,"+target+",2030-01-01,\n"+
		"poster,"+ours+"off,,\noff,"+target+",,1\nloop,"+ours+"loop,,\nstray,"+ours+"unknown,,\n")
	j.WantSaid(t, "row 2: it led to "+ours+"Hop, so it has that link's destination", "so it is disabled")
	flyer, poster, loop, stray := j.Records[0], j.Records[3], j.Records[5], j.Records[6]
	if flyer.LongURL != target || flyer.ExpiresAt.Year() != 2030 || flyer.Disabled {
		t.Errorf("the first of a chain is %+v", flyer)
	}
	if poster.LongURL != target || !poster.Disabled {
		t.Errorf("the link to a disabled one is %+v", poster)
	}
	if loop.LongURL != ours+"loop" || stray.LongURL != ours+"unknown" {
		t.Errorf("chains without an end give %+v and %+v", loop, stray)
	}
}

func TestACSVExportHoldsNoFormulaAfterASemicolonAndComesBackExactly(t *testing.T) {
	want := link.Record{
		Code: "a", LongURL: "https://example.org/x;=1+1;'-y;@z",
		Settings: link.Settings{Title: `x;=1+1;"=2"`, Tags: []string{"a;-b"}},
	}
	var out strings.Builder
	must(t, (&export.Writer{Format: export.CSV, Out: &out}).Write([]link.Record{want}))
	for piece := range strings.SplitSeq(out.String(), ";") {
		if strings.IndexAny(strings.TrimLeft(piece, `"`), "=+-@") == 0 {
			t.Errorf("%q would be a formula", piece)
		}
	}
	load(t, out.String()).wantRecords(t, want)

	const unmarked = "https://example.org/x;'=1"
	if got := load(t, "code,long_url,exact_case\na,"+unmarked+",false\n").only(t).LongURL; got != unmarked {
		t.Errorf("an export of format 1 gives %s", got)
	}
}

func FuzzTable(f *testing.F) {
	f.Add("code,url,End date,active\na," + filestest.OurLink + ",null,1\n")
	f.Fuzz(func(t *testing.T, text string) { load(t, text) })
}
