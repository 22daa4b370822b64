package importer

import (
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/files/export"
	"duan/internal/files/filestest"
	"duan/internal/files/parse"
	"duan/internal/link"
)

func TestASpreadsheetsGuardIsNoPartOfACode(t *testing.T) {
	if got := load(t, "code,url\n=\"007\","+target).only(t).Code; got != "007" {
		t.Errorf("the imported code is %q", got)
	}
}

func TestTagsLoseTheirQuotes(t *testing.T) {
	for text, want := range map[string][]string{
		`"Member","Gold"`: {"Member", "Gold"}, `"a, b"; c`: {"a, b", "c"}, `["a","b"]`: {"a", "b"}, `12" disc, b`: {`12" disc`, "b"},
	} {
		if got := parse.Tags(text); !slices.Equal(got, want) {
			t.Errorf("%s gives %q", text, got)
		}
	}
	r := load(t, `[{"key":"a","url":"`+target+`","tags":[{"id":"1","name":"autumn"},"sale"]}]`).only(t)
	if !slices.Equal(r.Tags, []string{"autumn", "sale"}) {
		t.Errorf("objects give the tags %q", r.Tags)
	}
}

func TestASecretKeyAndATimeToLiveStillStopALink(t *testing.T) {
	j := load(t, "short_url,long_url,secret_key,is_disabled\nmenu,"+target+",,0.0\nboard,"+target+",7c1e,0.0\n")
	if j.Records[0].HasPassword || !j.Records[1].HasPassword {
		t.Errorf("the records are %+v", j.Records)
	}
	if r := load(t, "short_url\toriginal_url\tttl\na\t"+target+"\t2022-02-01T00:00:00Z\n").only(t); r.ExpiresAt.Year() != 2022 {
		t.Errorf("the link expires at %v", r.ExpiresAt)
	}
	if j := load(t, "code,url,ttl\na,"+target+",86400\nb,"+target+",50000\n"); len(j.Records) > 0 {
		t.Errorf("a number of seconds was taken for a date: %+v", j.Records)
	}
}

func TestDevicesSplitsAndQueriesAreReadUnderOtherNames(t *testing.T) {
	const stores = "iOS https://apps.example/ Android https://play.example/"
	for text, want := range map[string]string{
		`{"slug":"a","url":"` + target + `","apple":"https://apps.example/","google":"https://play.example/",
			"redirectWithQuery":true}`: stores,
		"slashtag,url,iphone_url,android_url,split_url,split_percent,skipQS\n" +
			"a," + target + ",https://apps.example/,https://play.example/,https://b.example/,30,false": stores + " split https://b.example/",
	} {
		r := load(t, text).only(t)
		var got []string
		for _, rule := range r.Rules {
			got = append(got, rule.Name, rule.LongURL)
			if rule.Percent != nil && *rule.Percent != 30 {
				t.Errorf("the split takes %v%%", *rule.Percent)
			}
		}
		if strings.Join(got, " ") != want || !r.ForwardQuery || r.Code != "a" {
			t.Errorf("%s gives %+v", text, r)
		}
	}
}

func TestAPageThatIsNotTheLastGetsAWarning(t *testing.T) {
	page := func(more string) string { return `{"links":[{"code":"a","url":"b"}],` + more + "}\n" }
	load(t, page(`"pagination":{"next":"x","total":310}`)).wantNotes(t, "1 of the 310 links")
	load(t, page(`"list_complete":false`)).wantNotes(t, "another page")
	load(t, page(`"nextPageToken":"x"`)).wantNotes(t, "another page")
	if j := load(t, page(`"list_complete":false`)+page(`"list_complete":true`)); j.Notes != "" {
		t.Errorf("all the pages give %s", j.Notes)
	}
}

func TestLinesOfAShortAndALongAddressAreLinks(t *testing.T) {
	const long = "https://example.com/slides?a=1,2;3"
	for _, text := range []string{
		"https://go.example/talk,\"" + long + "\"\n",
		"go.example/talk\t" + long + "\n",
		"# Moved into the blog\n/talk   " + long + "  302!\n",
		"map $uri $to {\n    /talk " + long + "; # ours\n}\n",
	} {
		j := load(t, text)
		if r := j.only(t); r.Code != "talk" || r.LongURL != long || j.Said.Len() > 0 {
			t.Errorf("%q gives %+v, and %s", text, r, &j.Said)
		}
	}
	j := load(t, "/a "+long+" 301\n/b/* "+long+"\n/c/:id "+long+"\n~^/d "+long+";\n/e "+long+" 200\n/f "+long+" 302 Role=admin\n/g /h\n")
	if r := j.only(t); r.Redirect != 301 || strings.Count(j.Said.String(), "so it is skipped") != 5 {
		t.Errorf("the link is %+v, with the messages\n%s", r, &j.Said)
	}
	j.WantSaid(t, `row 7: "/g /h" is not a short address`)
	load(t, "https://example.com/a/long/page,https://go.example/a\n").WantSaid(t, "needs a header")
	load(t, "/a,"+target+",disabled\n").WantSaid(t, "add one that names the columns")
}

func TestAnExportKeepsItsFirstAndLastClicks(t *testing.T) {
	want := link.Record{Code: "a", LongURL: target, Clicks: 2, FirstClickAt: filestest.Today.Add(-time.Hour), LastClickAt: filestest.Today}
	for _, format := range []export.Format{export.CSV, export.JSONLines} {
		var out strings.Builder
		must(t, (&export.Writer{Format: format, Out: &out}).Write([]link.Record{want}))
		if r := load(t, out.String()).only(t); !r.FirstClickAt.Equal(want.FirstClickAt) || !r.LastClickAt.Equal(filestest.Today) {
			t.Errorf("%s gives %+v", format, r)
		}
	}
}
