package importer

import (
	"strings"
	"testing"
	"time"

	"duan/internal/link"
)

// only returns the one record of an import.
func (j *job) only(t testing.TB) link.Record {
	t.Helper()
	if len(j.Records) != 1 {
		t.Fatalf("the records are %+v, with the messages\n%s", j.Records, &j.Said)
	}
	return j.Records[0]
}

func (j *job) wantNotes(t testing.TB, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(j.Notes, part) {
			t.Errorf("the notes lack %q:\n%s", part, j.Notes)
		}
	}
}

// inEachFormat returns files of one link that has one more column.
func inEachFormat(name, value string) []string {
	return []string{
		"code,url," + name + "\na," + target + "," + value + "\n",
		`{"code":"a","url":"` + target + `","` + name + `":"` + value + `"}`,
		"INSERT INTO t (keyword,url,`" + name + "`) VALUES ('a','" + target + "','" + value + "');",
	}
}

func TestALinkThatWasStoppedComesInDisabled(t *testing.T) {
	for _, c := range []struct{ name, stopped, working string }{
		{"is_disabled", "1", "0"}, {"Active", "no", "yes"}, {"isEnabled", "false", "true"}, {"是否启用", "否", "是"},
		{"deleted_at", "2020-01-01", "NULL"}, {"expired", "t", "f"}, {"status", "off", "Active"},
	} {
		for _, text := range inEachFormat(c.name, c.stopped) {
			j := load(t, text)
			if j.WantSaid(t, "so it is disabled"); !j.only(t).Disabled {
				t.Errorf("%s comes in working", text)
			}
		}
		for _, text := range inEachFormat(c.name, c.working) {
			if load(t, text).only(t).Disabled {
				t.Errorf("%s comes in disabled", text)
			}
		}
	}
}

func TestAnExpiryIsReadUnderItsUsualNamesAndForms(t *testing.T) {
	at := time.Date(2023, 11, 14, 22, 13, 20, 0, time.UTC)
	for _, name := range []string{"expiresAt", "expire_at", "End date", "valid_to", "截止时间"} {
		for value, want := range map[string]time.Time{
			"1700000000": at, "1700000000000": at, "2023-11-14 22:13:20 +0000 UTC": at, "2023-11-15 06:13:20.0 +0800 CST": at,
			"null": {}, `NULL`: {}, "0": {}, "0000-00-00 00:00:00": {}, "0001-01-01T00:00:00Z": {},
		} {
			for _, text := range inEachFormat(name, value) {
				if got := load(t, text).only(t).ExpiresAt; !got.Equal(want) {
					t.Errorf("%s expires at %v", text, got)
				}
			}
		}
	}
}

func TestOfSeveralLimitsTheStrictestWins(t *testing.T) {
	r := load(t, "code,url,expires,end_date,max_clicks,clicks,protected\na,"+target+",2031-01-01,2030-01-01,5,7,yes").only(t)
	if r.ExpiresAt.Year() != 2030 || r.MaxVisits != 5 || r.UsedVisits != 7 || !r.HasPassword {
		t.Errorf("the record is %+v", r)
	}
}

func TestALimitThatCannotBeReadRefusesItsRowUnlessIgnored(t *testing.T) {
	for _, text := range inEachFormat("ends", "well") {
		j := load(t, text)
		j.wantRecords(t)
		j.WantSaid(t, `ends is "well"`, "--ignore")
		load(t, text, "ends").wantRecords(t, link.Record{Code: "a", LongURL: target})
	}
	load(t, `{"code":"a","url":"https://a.example/","target":"https://b.example/"}`).WantSaid(t, `"target" gives another url`)
}

func TestEveryImportListsWhatItIgnored(t *testing.T) {
	for _, text := range inEachFormat("geo_rules", "x") {
		load(t, text).wantNotes(t, `ignored: "geo_rules".`)
	}
	load(t, `{"limit":1,"data":[{"code":"a","url":"b","meta":{"x":1},"pixels":[]}]}`).wantNotes(t, `ignored: "meta.x", "pixels".`)
}

func TestShlinksVisitsAreKeptAndCountAgainstItsLimit(t *testing.T) {
	text := testdata(t, "shlink-visits.json")
	if r := load(t, text).only(t); r.Clicks != 420 || !r.ForwardQuery {
		t.Errorf("the record is %+v", r)
	}
	spent := load(t, strings.Replace(text, `"maxVisits": null`, `"maxVisits": 420`, 1)).only(t)
	if spent.MaxVisits != 420 || spent.UsedVisits != 420 {
		t.Errorf("the spent link is %+v", spent)
	}
}

func TestALimitWhoseVisitsTheFileLacksGetsANote(t *testing.T) {
	for _, text := range inEachFormat("max_clicks", "5") {
		load(t, text).wantNotes(t, "does not say how many they have had")
	}
}

func TestACSVThatCannotHoldLimitsSaysSo(t *testing.T) {
	const lacks = "CSV does not hold passwords, expiry or visit limits"
	j := load(t, "createdAt,shortUrl,longUrl,title,tags,visits\n,x.example/a,"+target+",,,1\n,x.example/b,tel:1,,,1")
	j.wantNotes(t, "Shlink's "+lacks, "forwardQuery")
	if !j.Records[0].ForwardQuery || j.Records[1].ForwardQuery {
		t.Errorf("the records are %+v", j.Records)
	}
	load(t, "Short link,Destination URL\nx.example/a,"+target).wantNotes(t, "Dub's "+lacks)
}
