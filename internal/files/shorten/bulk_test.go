package shorten

import (
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/traditionalchinese"
	"golang.org/x/text/encoding/unicode"

	"duan/internal/files"
	"duan/internal/files/filestest"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

var customersLinks = []string{"https://example.com/a?x=1 Spring 2030-02-01 00:00:00", "https://example.com/b Summer 2030-02-04 00:00:00"}

func TestOrdinaryFormsOfACSVGiveTheSameLinks(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(filestest.Customers) }
	for name, text := range map[string]string{
		"clean":            filestest.Customers,
		"semicolons":       swap(",", ";"),
		"tabs":             swap(",", "\t"),
		"bars":             swap(",", "|"),
		"spaces":           swap(",", " , "),
		"a separator hint": "sep=;\n" + swap(",", ";"),
		"CRLF":             swap("\n", "\r\n"),
		"CR":               swap("\n", "\r"),
		"no last ending":   strings.TrimSpace(filestest.Customers),
		"all quoted":       `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"a title":          "Links, June\n\n" + filestest.Customers,
		"empty rows":       swap("\n", "\n,,,\n\n"),
		"spare columns":    swap("\n", ",,\n"),
		"capitals":         swap("url", "Long URL", "title", "TITLE", "expires", "Expires At"),
		"Chinese headings": swap("url", "长链接", "title", "标题", "expires", "过期时间"),
		"unknown heading":  swap("url", "page"),
		"day first":        swap("2030-01-31", "31/01/2030", "2030-02-03", "03/02/2030"),
		"month first":      swap("2030-01-31", "1/31/2030", "2030-02-03", "2/3/2030"),
		"a mark":           "\ufeff" + filestest.Customers,
	} {
		t.Run(name, func(t *testing.T) {
			bulk(t, filestest.FileOf("in.csv", text), Options{}).WantLinks(t, customersLinks...)
		})
	}
}

func TestAFileIsReadAndWrittenInItsOwnEncoding(t *testing.T) {
	for name, c := range map[string]struct {
		encoding.Encoding
		header, title string
	}{
		"UTF-16LE":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "链接,标题", "春季促销"},
		"UTF-16BE":         {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "链接,标题", "春季促销"},
		"UTF-16, unmarked": {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "url,title", "Café"},
		"GBK":              {simplifiedchinese.GBK, "链接,标题", "春季促销"},
		"Big5":             {traditionalchinese.Big5, "連結,標題", "會員許功蓋"},
		"Windows-1252":     {charmap.Windows1252, "url,title", "Café à 5 €"},
	} {
		t.Run(name, func(t *testing.T) {
			j := bulk(t, filestest.FileOf("in.csv", filestest.Encoded(t, c, c.header+"\r\nhttps://example.com/,"+c.title+"\r\n")), Options{})
			j.WantLinks(t, "https://example.com/ "+c.title)
			if want := filestest.Encoded(t, c, c.header+",short_url\r\nhttps://example.com/,"+c.title+",S1\r\n"); j.Out.String() != want {
				t.Errorf("wrote %q, want %q", &j.Out, want)
			}
		})
	}
}

func TestAnAmbiguousFileIsRefusedUntilAFlagSettlesIt(t *testing.T) {
	for _, c := range []struct {
		text, says string
		options    Options
		link       string
	}{
		{"a,b\nhttps://a.example/,https://b.example/", `column A ("a") and column B ("b") could hold the URLs; say which with --column`, Options{Column: "b"}, "https://b.example/"},
		{"Photo URL,Offer\nhttps://a.example/,https://b.example/", "--column", Options{Column: "2"}, "https://b.example/"},
		{"url,expires\nhttps://a.example/,01/02/2030", "--date-order", Options{DateOptions: parse.DateOptions{DateOrder: "mdy", Zone: "Asia/Shanghai"}}, "https://a.example/ 2030-01-02 16:00:00"},
		{"url,title\nhttps://a.example/,\xb4\xf3", "--encoding", Options{Options: sheet.Options{Encoding: "gbk"}}, "https://a.example/ 大"},
		{"https://a.example/1,2\n", "--separator", Options{Options: sheet.Options{Separator: "none"}}, "https://a.example/1,2"},
	} {
		refused := bulk(t, filestest.FileOf("in.csv", c.text), Options{})
		refused.WantSaid(t, c.says)
		refused.WantLinks(t)
		bulk(t, filestest.FileOf("in.csv", c.text), c.options).WantLinks(t, c.link)
	}
}

func TestAPlainListKeepsTheCommasOfItsURLs(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.txt", "https://example.com/1,2\n\nexample.com/a;b\n"), Options{})
	if want := "https://example.com/1,2\tS1\n\nexample.com/a;b\tS2\n"; j.Out.String() != want {
		t.Errorf("wrote %q, want %q", &j.Out, want)
	}
}

func TestABadRowFailsAlone(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "url,expires,tags\n"+
		"nonsense,,\n"+
		"https://example.com/1,2,3,4\n"+
		"https://example.com/,2030-02-30,\n"+
		",,a\n"+
		"https://example.com/,,a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u\n"+
		"https://example.com/good,9999-12-31\n"), Options{})
	j.WantSaid(t, "row 2: this is not a URL", "row 3: the row has 4 cells", `row 4: "2030-02-30" is not a date`, "row 5: the row has no URL", "row 6: a link can have at most 20 tags")
	j.WantLinks(t, "https://example.com/good")
	if out := j.Out.String(); !strings.HasPrefix(out, "url,expires,tags,,short_url,error\n") || !strings.HasSuffix(out, "good,9999-12-31,,,S1,\n") {
		t.Errorf("wrote\n%s", out)
	}
}

func TestATemplateEscapesValuesAndQuestionsMangledOnes(t *testing.T) {
	j := bulk(t, filestest.FileOf("in.csv", "Order,name\n007,a&b/c d+张\n8.6138E+12,x\n#N/A,x\n,x\n1,..\n\"10,042\",x\n"), Options{Template: "https://example.com/{name}?id={order}"})
	j.WantLinks(t, "https://example.com/a%26b%2Fc%20d%2B%E5%BC%A0?id=007", "https://example.com/x?id=10%2C042")
	j.WantSaid(t, "row 3: order is 8.6138E+12", "row 4: order is #N/A", "row 5: order is empty", "row 6: name is only dots", `order is "10,042" in row 7`)
}

func TestMendingOneRowLeavesTheKeysOfOthers(t *testing.T) {
	keys := func(text string, o Options) (keys []string) {
		for _, r := range bulk(t, filestest.FileOf("in.csv", text), o).Requests {
			keys = append(keys, r.IdempotencyKey)
		}
		return keys
	}
	const twins = "https://example.com/\nhttps://example.com/\n"
	before, after := keys("url\nnonsense\n"+twins, Options{Distinct: true}), keys("url\nexample.org\n"+twins, Options{Distinct: true})
	if before[0] == before[1] || before[0] != after[1] || before[1] != after[2] {
		t.Errorf("the keys were %q, and are %q", before, after)
	}
	if next := keys("url\nnonsense\n"+twins, Options{Distinct: true, Campaign: "July"}); next[0] == before[0] {
		t.Error("a new campaign has the old keys")
	}
}

func TestARunWaitsOutRateLimitsButNotALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := new(filestest.Recorder)
		plan, err := NewPlan(t.Context(), backend, filestest.FileOf("in.csv", filestest.Customers), Options{}, filestest.Today)
		must(t, err)
		defer plan.Close()
		limited := fault.Received{Reason: fault.RateLimited}.Err().After(time.Hour)
		away := fault.Received{Reason: fault.Unavailable}.Err().After(40 * time.Second)
		start := time.Now()
		backend.Refusals = []error{limited, limited, away}
		summary, err := plan.Run(t.Context(), io.Discard, files.Watcher{})
		if err != nil || summary.Made != 2 || time.Since(start) < 2*time.Hour {
			t.Errorf("after %v the run gave %+v, %v", time.Since(start), summary, err)
		}
		backend.Refusals = []error{away, away, away}
		if _, err := plan.Run(t.Context(), io.Discard, files.Watcher{}); !fault.Is(err, fault.Unavailable) {
			t.Errorf("a long outage gave %v", err)
		}
	})
}

// FuzzSheet takes any text for a sheet to shorten.
func FuzzSheet(f *testing.F) {
	f.Add(filestest.Customers, "")
	f.Add("url;short_url;error\r\n\"example.com\";"+filestest.OurLink+";x\n", "")
	f.Add("Anna,1\nBob,2\n", "example.com/{B}")
	f.Fuzz(func(t *testing.T, text, template string) {
		j := bulk(t, filestest.FileOf("in.csv", text), Options{Template: template})
		if len(j.Requests) > 0 && !strings.Contains(strings.ReplaceAll(j.Out.String(), "\x00", ""), "S1") {
			t.Errorf("%q made links, and was written without them as %q", text, &j.Out)
		}
	})
}

func TestASpreadsheetsGuardIsNoPartOfAValue(t *testing.T) {
	const text = "Customer ID,Phone,title\n'7001000000011,'+15550100011,'90s\n=\"000482\",\"=\"\"07\"\"\",'=x\n"
	o := Options{Template: "https://example.com/?c={Customer ID}&p={Phone}", IDColumn: "Customer ID"}
	j := bulk(t, filestest.FileOf("in.csv", text), o)
	j.WantLinks(t, "https://example.com/?c=7001000000011&p=%2B15550100011 '90s", "https://example.com/?c=000482&p=07 =x")
	if got := j.Requests[0].ExternalID; got != "7001000000011" {
		t.Errorf("the id is %q", got)
	}
}
