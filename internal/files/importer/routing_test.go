package importer

import (
	"strings"
	"testing"
	"time"

	"duan/internal/files/export"
	"duan/internal/files/filestest"
)

func TestAStartIsKeptUnderItsUsualNames(t *testing.T) {
	start := time.Date(2099, 1, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range []string{"validSince", "Start date", "starts_at"} {
		for value, want := range map[string]time.Time{
			"2099-01-01T08:00:00+08:00": start, "4070908800": start, "2020-01-01T00:00:00Z": start.AddDate(-79, 0, 0),
			"0000-00-00 00:00:00": {}, "1970-01-01T00:00:00Z": {},
		} {
			for _, text := range inEachFormat(name, value) {
				if r := load(t, text).only(t); !r.StartsAt.Equal(want) || r.Disabled {
					t.Errorf("%s gives %+v", text, r)
				}
			}
		}
	}
	if r := load(t, testdata(t, "dropped-limit.json")).only(t); !r.StartsAt.After(filestest.Today) || r.Disabled {
		t.Errorf("Shlink's link that is not yet valid is %+v", r)
	}
}

func TestAStartThatCannotBeKeptNeverOpensALinkOrLosesIt(t *testing.T) {
	j := load(t, "code,url,starts,expires\na,"+target+",2099-01-02,2098-01-01")
	if r := j.only(t); !r.Disabled || !r.StartsAt.IsZero() {
		t.Errorf("a link that expires before it starts is %+v", r)
	}
	j.WantSaid(t, "too late")
	j = load(t, "code,url,starts,redirect\na,"+target+",2099-01-02,301")
	if r := j.only(t); r.Redirect != 0 || r.StartsAt.IsZero() {
		t.Errorf("a permanent link with a start is %+v", r)
	}
	j.WantSaid(t, "temporary")
}

func TestOtherShortenersRulesAreKept(t *testing.T) {
	for members, want := range map[string]string{
		`"redirectRules":[
			{"longUrl":"u/b","priority":2,"conditions":[{"type":"language","matchKey":null,"matchValue":"es-ES"},
				{"type":"query-param","matchKey":"k","matchValue":"v"},{"type":"before-date","matchValue":"2099-01-01T00:00:00+00:00"}]},
			{"longUrl":"u/a","priority":1,"conditions":[{"type":"device","matchValue":"mobile"},
				{"type":"geolocation-country-code","matchValue":"ES"}]}]`: `[
			{"name":"rule 1","longURL":"u/a","devices":["mobile","tablet"],"countries":["ES"]},
			{"name":"rule 2","longURL":"u/b","languages":["es-ES"],"query":{"k":"v"},"until":"2099-01-01T00:00:00Z"}]`,
		`"deviceLongUrls":{"android":"u/a","ios":null,"desktop":"u/d"}`: `[
			{"name":"Android","longURL":"u/a","systems":["Android"]},{"name":"desktop","longURL":"u/d","devices":["desktop"]}]`,
		`"ios":"u/i","android":null,"geo":{"DE":"u/g","AT":"u/g"},"testCompletedAt":"2099-01-01T00:00:00.000Z",
			"testVariants":[{"url":"u/1","percentage":30},{"url":"u/2","percentage":70}]`: `[
			{"name":"iOS","longURL":"u/i","systems":["iOS"]},{"name":"AT","longURL":"u/g","countries":["AT","DE"]},
			{"name":"variant 1","longURL":"u/1","until":"2099-01-01T00:00:00Z","percent":30},
			{"name":"variant 2","longURL":"u/2","until":"2099-01-01T00:00:00Z","percent":70}]`,
	} {
		whole := strings.NewReplacer("u/", "https://example.org/", "\n", "", "\t", "")
		j := load(t, whole.Replace(`[{"key":"a","url":"u/","expiredUrl":"u/over",`+members+`}]`))
		r := j.only(t)
		if got := export.JSONCell(r.Rules, true); got != whole.Replace(want) || r.FallbackURL != "https://example.org/over" {
			t.Errorf("%s gives %s, and the fallback %q", members, got, r.FallbackURL)
		}
		if j.Said.Len() > 0 {
			t.Errorf("said %s", &j.Said)
		}
	}
}

func TestARuleThatCannotBeKeptIsReportedAndNeverWidened(t *testing.T) {
	shlinkRule := func(second string) string {
		return `"redirectRules":[{"longUrl":"https://b.example/","conditions":[{"type":"device","matchValue":"ios"},` + second + `]}]`
	}
	for member, said := range map[string]string{
		shlinkRule(`{"type":"ip-address","matchValue":"10.0.0.0/8"}`):             "leads to https://b.example/",
		shlinkRule(`{"type":"device","matchValue":"android"}`):                    "leads to https://b.example/",
		shlinkRule(`{"type":"language","matchValue":"nonsense!"}`):                "leads to https://b.example/",
		`"rules":[{"name":"a","longURL":"b.example","percent":5,"cities":["x"]}]`: "cannot read",
		`"hasRedirectRules":true`:                                                 "which the file lacks",
		`"ios":412`:                                                               "cannot read",
		`"geo":"Europe"`:                                                          "cannot read",
		`"fallback":"no"`:                                                         "cannot read",
	} {
		j := load(t, `[{"code":"a","url":"`+target+`",`+member+`}]`)
		if r := j.only(t); r.IsRouted() {
			t.Errorf("%s gives %+v", member, r)
		}
		j.WantSaid(t, said)
	}
	j := load(t, "code,url,exact_case,rules\na,"+target+",true,[{")
	j.wantRecords(t)
	j.WantSaid(t, "cannot read")
}
