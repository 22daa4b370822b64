package importer

import (
	"bufio"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"duan/internal/files/export"
	"duan/internal/files/layout"
	"duan/internal/link"
)

func (j *job) wantRecords(t testing.TB, want ...link.Record) {
	t.Helper()
	text := func(records []link.Record) string {
		var out strings.Builder
		must(t, (&export.Writer{Out: &out}).Write(records))
		return out.String()
	}
	if text(j.Records) != text(want) {
		t.Errorf("the records are\n%swant\n%swith the messages\n%s", text(j.Records), text(want), &j.Said)
	}
}

const (
	target  = "https://example.org/a"
	oneDump = "-- A dump\nCREATE TABLE `my_url` (`keyword` varchar(100), `url` text, `title` text, PRIMARY KEY (`keyword`));\n" +
		"INSERT INTO `my_log` VALUES (1,'INSERT INTO my_url VALUES (1,2,3);');\n" +
		"INSERT INTO `my_url` VALUES ('a',_binary 'https://example.org/a','It\\'s ),( ''x''; -- y');\nDROP TABLE `my_url`;\n"
)

func TestEachFormatIsRecognised(t *testing.T) {
	made := time.Date(2025, 3, 1, 8, 30, 0, 0, time.UTC)
	for name, c := range map[string]struct {
		text string
		want []link.Record
	}{
		"Shlink": {`"createdAt","domain","shortCode","shortUrl","longUrl","title","tags","visits"
"2025-03-01T09:30:00+01:00","x.example","go/%E6%98%A5","https://x.example/go/%E6%98%A5","https://example.org/a","T","one|two",12`,
			[]link.Record{{Code: "春", ShortURL: "https://x.example/go/%E6%98%A5", LongURL: target, Clicks: 12, CreatedAt: made, Settings: link.Settings{Title: "T", Tags: []string{"one", "two"}, ForwardQuery: true}}}},
		"Dub": {"Short link,Destination URL,Clicks,Created at,Link ID,Tags,Archived\nhttps://x.example/aB,https://example.org/a,12,2025-03-01T08:30:00.000Z,l1,\"'+one, two\",No",
			[]link.Record{{Code: "aB", ShortURL: "https://x.example/aB", LongURL: target, Clicks: 12, CreatedAt: made, Settings: link.Settings{Tags: []string{"+one", "two"}}}}},
		"Bitly": {"Link,Custom Link,Date created,Title,Destination URL,Engagements,Status\nx.example/3a,x.example/sale,2025-03-01 08:30:00,,https://example.org/a,\"1,200\",Active",
			[]link.Record{{Code: "3a", ShortURL: "x.example/3a", LongURL: target, Clicks: 1200, CreatedAt: made}, {Code: "sale", ShortURL: "x.example/sale", LongURL: target, CreatedAt: made}}},
		"the YOURLS plugin": {"source,target,hits\r\n/007/,https://example.org/a,1.2E+01\r\n", []link.Record{{Code: "007", LongURL: target, Clicks: 12}}},
		"an empty file":     {"", nil},
		"a Chinese table":   {"短码;长链接;点击量\na;https://example.org/a;１２", []link.Record{{Code: "a", LongURL: target, Clicks: 12}}},
		"a dump":            {oneDump, []link.Record{{Code: "a", LongURL: target, Settings: link.Settings{Title: "It's ),( 'x'; -- y"}}}},
		"a dump with CRs":   {strings.ReplaceAll(oneDump, "\n", "\r"), []link.Record{{Code: "a", LongURL: target, Settings: link.Settings{Title: "It's ),( 'x'; -- y"}}}},
		"a dump of data": {"INSERT INTO db.links (`url`, `keyword`, `title`) VALUES ('https://example.org/a', 0x6162, NULL);",
			[]link.Record{{Code: "ab", LongURL: target}}},
		"JSON with keys like containers": {`[{"link_id":7,"data":{"x":1},"code":"a","url":"https://example.org/a","meta":{"maxVisits":5}}]`,
			[]link.Record{{Code: "a", LongURL: target, Settings: link.Settings{MaxVisits: 5}}}},
	} {
		t.Run(name, func(t *testing.T) {
			j := load(t, c.text)
			if j.wantRecords(t, c.want...); j.Said.Len() > 0 {
				t.Errorf("said %s", &j.Said)
			}
		})
	}
}

func TestWhatCannotBeReadIsReportedAndNotImported(t *testing.T) {
	for says, text := range map[string]string{
		"no export that duan knows: a table": "name,phone\nMei,1",
		"JSON is no export":                  `["https://example.org/a"]`,
		"JSON is damaged or cut short":       `{"data":[{"address":"a","target":"https://example.org/a"},{"addr`,
		"longer than 1 MiB":                  `{"title":"` + strings.Repeat("a ", 2<<20) + `"}`,
		"dump is damaged or cut short":       oneDump[:len(oneDump)-30],
		"no table of YOURLS links":           "CREATE TABLE posts (id int);",
		`row 2: deleted is "FALSCH"`:         "code,url,deleted\na,https://example.org/a,FALSCH",
		`row 2: the code is "7"`:             "code,short_url,url\n7,https://x.example/007,https://example.org/a",
		`row 2: "soon" is not a date`:        "code,url,expires\na,https://example.org/a,soon",
		`row 2: maxVisits is "few"`:          "code,url,max_visits\na,https://example.org/a,few",
	} {
		j := load(t, text)
		j.WantSaid(t, says)
		j.wantRecords(t)
	}
}

func TestABadLineOfJSONFailsAlone(t *testing.T) {
	j := load(t, `{"code":"a","url":"https://example.org/a"}`+"\n\n{oops\n7\n"+`{"code":"b","url":"https://example.org/a"}`)
	j.wantRecords(t, link.Record{Code: "a", LongURL: target}, link.Record{Code: "b", LongURL: target})
	j.WantSaid(t, "row 3: the line is not valid JSON", "row 4: this is a plain value")
}

func FuzzDump(f *testing.F) {
	f.Add(oneDump)
	f.Add("/* x */ REPLACE INTO url (keyword,url) VALUE (0x61,\"b\\\\\"),(1);")
	f.Fuzz(func(t *testing.T, text string) {
		load(t, text)
		// Whatever the text is, it stays one value when a dump quotes it.
		quoted := strings.NewReplacer(`\`, `\\`, "'", `\'`).Replace(text)
		var titles []string
		newSource(nil).readDump(bufio.NewReader(strings.NewReader("INSERT INTO t (keyword,url,title) VALUES ('a','b','"+quoted+"');")), func(e *sourceLink, err error) bool {
			must(t, err)
			titles = append(titles, e.text(layout.Title))
			return true
		})
		if len(text) < maxSQLValue && (len(titles) != 1 || titles[0] != strings.TrimSpace(text)) {
			t.Errorf("%q was read as %q", text, titles)
		}
	})
}

func FuzzJSON(f *testing.F) {
	f.Add(`{"links":{"link_1":{"shorturl":"http://x.example/a","url":"https://example.org/a","clicks":1,"timestamp":"2025-03-01 08:30:00"}}}`)
	f.Add(`{"code":"a","longURL":"b","tags":["c"],"exactCase":true}` + "\n" + `[{"meta":{"validUntil":null},"custom_bitlinks":["x/y"]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		load(t, text)
		if !utf8.ValidString(text) || len(text) > 10_000 {
			return
		}
		title, err := json.Marshal(text)
		must(t, err)
		line := fmt.Sprintf(`{"title":%s,"code":"a","url":"b"}`+"\n", title)
		want := link.Record{Code: "a", LongURL: "b", Settings: link.Settings{Title: strings.TrimSpace(text)}}
		load(t, line+line).wantRecords(t, want, want)
	})
}

func TestAnotherProductsCampaignOrMetadataNeverCostsALink(t *testing.T) {
	j := load(t, `[{"code":"a","url":"https://example.com/a","campaign":{"id":1},"metadata":{"n":1},"externalId":7},
		{"code":"b","url":"https://example.com/b","campaign":"`+strings.Repeat("x", 65)+`","metadata":{"n":"1"}}]`)
	j.WantSaid(t, "row 1: the metadata", "row 2: campaign is longer")
	if len(j.Records) != 2 || j.Records[0].ExternalID != "7" || j.Records[1].Metadata["n"] != "1" {
		t.Errorf("imported %+v", j.Records)
	}
	if !strings.Contains(j.Notes, `ignored: "campaign"`) {
		t.Errorf("the notes are %q", j.Notes)
	}
}

func TestABadLineFailsAloneInAnExportThatStartsWithMetadata(t *testing.T) {
	j := load(t, `{"code":"a","longURL":"https://example.com/a","metadata":{"n":"1"},"exactCase":false}
{"code":
{"code":"b","longURL":"https://example.com/b","exactCase":false}`)
	j.WantSaid(t, "row 2: the line is not valid JSON")
	if len(j.Records) != 2 {
		t.Errorf("imported %+v", j.Records)
	}
}
