package bulk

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

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

const customers = `phone,url,title,expires
0044123,https://example.com/a?x=1,Spring,2030-01-31
8613800138000,https://example.com/b,Summer,2030-02-03
`

var customersLinks = []string{"https://example.com/a?x=1 Spring 2030-02-01 00:00:00", "https://example.com/b Summer 2030-02-04 00:00:00"}

func TestOrdinaryFormsOfACSVGiveTheSameLinks(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(customers) }
	for name, text := range map[string]string{
		"clean":            customers,
		"semicolons":       swap(",", ";"),
		"tabs":             swap(",", "\t"),
		"bars":             swap(",", "|"),
		"spaces":           swap(",", " , "),
		"a separator hint": "sep=;\n" + swap(",", ";"),
		"CRLF":             swap("\n", "\r\n"),
		"CR":               swap("\n", "\r"),
		"no last ending":   strings.TrimSpace(customers),
		"all quoted":       `"` + strings.TrimSuffix(swap(",", `","`, "\n", "\"\n\""), `"`),
		"a title":          "Links, June\n\n" + customers,
		"empty rows":       swap("\n", "\n,,,\n\n"),
		"spare columns":    swap("\n", ",,\n"),
		"capitals":         swap("url", "Long URL", "title", "TITLE", "expires", "Expires At"),
		"Chinese headings": swap("url", "长链接", "title", "标题", "expires", "过期时间"),
		"unknown heading":  swap("url", "page"),
		"day first":        swap("2030-01-31", "31/01/2030", "2030-02-03", "03/02/2030"),
		"month first":      swap("2030-01-31", "1/31/2030", "2030-02-03", "2/3/2030"),
		"a mark":           "\ufeff" + customers,
	} {
		t.Run(name, func(t *testing.T) { bulk(t, fileOf("in.csv", text), ShortenOptions{}).wantLinks(t, customersLinks...) })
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
			j := bulk(t, fileOf("in.csv", encoded(t, c, c.header+"\r\nhttps://example.com/,"+c.title+"\r\n")), ShortenOptions{})
			j.wantLinks(t, "https://example.com/ "+c.title)
			if want := encoded(t, c, c.header+",short_url\r\nhttps://example.com/,"+c.title+",S1\r\n"); j.out.String() != want {
				t.Errorf("wrote %q, want %q", &j.out, want)
			}
		})
	}
}

func TestAnAmbiguousFileIsRefusedUntilAFlagSettlesIt(t *testing.T) {
	for _, c := range []struct {
		text, says string
		options    ShortenOptions
		link       string
	}{
		{"a,b\nhttps://a.example/,https://b.example/", `column A ("a") and column B ("b") could hold the URLs; say which with --column`, ShortenOptions{Column: "b"}, "https://b.example/"},
		{"Photo URL,Offer\nhttps://a.example/,https://b.example/", "--column", ShortenOptions{Column: "2"}, "https://b.example/"},
		{"url,expires\nhttps://a.example/,01/02/2030", "--date-order", ShortenOptions{DateOptions: DateOptions{DateOrder: "mdy", Zone: "Asia/Shanghai"}}, "https://a.example/ 2030-01-02 16:00:00"},
		{"url,title\nhttps://a.example/,\xb4\xf3", "--encoding", ShortenOptions{Options: sheet.Options{Encoding: "gbk"}}, "https://a.example/ 大"},
		{"https://a.example/1,2\n", "--separator", ShortenOptions{Options: sheet.Options{Separator: "none"}}, "https://a.example/1,2"},
	} {
		refused := bulk(t, fileOf("in.csv", c.text), ShortenOptions{})
		refused.wantSaid(t, c.says)
		refused.wantLinks(t)
		bulk(t, fileOf("in.csv", c.text), c.options).wantLinks(t, c.link)
	}
}

func TestAPlainListKeepsTheCommasOfItsURLs(t *testing.T) {
	j := bulk(t, fileOf("in.txt", "https://example.com/1,2\n\nexample.com/a;b\n"), ShortenOptions{})
	if want := "https://example.com/1,2\tS1\n\nexample.com/a;b\tS2\n"; j.out.String() != want {
		t.Errorf("wrote %q, want %q", &j.out, want)
	}
}

func TestABadRowFailsAlone(t *testing.T) {
	j := bulk(t, fileOf("in.csv", "url,expires,tags\n"+
		"nonsense,,\n"+
		"https://example.com/1,2,3,4\n"+
		"https://example.com/,2030-02-30,\n"+
		",,a\n"+
		"https://example.com/,,a|b|c|d|e|f|g|h|i|j|k|l|m|n|o|p|q|r|s|t|u\n"+
		"https://example.com/good,9999-12-31\n"), ShortenOptions{})
	j.wantSaid(t, "row 2: this is not a URL", "row 3: the row has 4 cells", `row 4: "2030-02-30" is not a date`, "row 5: the row has no URL", "row 6: a link can have at most 20 tags")
	j.wantLinks(t, "https://example.com/good")
	if out := j.out.String(); !strings.HasPrefix(out, "url,expires,tags,,short_url,error\n") || !strings.HasSuffix(out, "good,9999-12-31,,,S1,\n") {
		t.Errorf("wrote\n%s", out)
	}
}

func TestATemplateEscapesValuesAndQuestionsMangledOnes(t *testing.T) {
	j := bulk(t, fileOf("in.csv", "Order,name\n007,a&b/c d+张\n8.6138E+12,x\n#N/A,x\n,x\n1,..\n\"10,042\",x\n"), ShortenOptions{Template: "https://example.com/{name}?id={order}"})
	j.wantLinks(t, "https://example.com/a%26b%2Fc%20d%2B%E5%BC%A0?id=007", "https://example.com/x?id=10%2C042")
	j.wantSaid(t, "row 3: order is 8.6138E+12", "row 4: order is #N/A", "row 5: order is empty", "row 6: name is only dots", `order is "10,042" in row 7`)
}

func TestMendingOneRowLeavesTheKeysOfOthers(t *testing.T) {
	keys := func(text string, o ShortenOptions) (keys []string) {
		for _, r := range bulk(t, fileOf("in.csv", text), o).requests {
			keys = append(keys, r.IdempotencyKey)
		}
		return keys
	}
	const twins = "https://example.com/\nhttps://example.com/\n"
	before, after := keys("url\nnonsense\n"+twins, ShortenOptions{Distinct: true}), keys("url\nexample.org\n"+twins, ShortenOptions{Distinct: true})
	if before[0] == before[1] || before[0] != after[1] || before[1] != after[2] {
		t.Errorf("the keys were %q, and are %q", before, after)
	}
	if next := keys("url\nnonsense\n"+twins, ShortenOptions{Distinct: true, Campaign: "July"}); next[0] == before[0] {
		t.Error("a new campaign has the old keys")
	}
}

func TestARunWaitsOutRateLimitsButNotALongOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		backend := new(recorder)
		plan, err := NewPlan(t.Context(), backend, fileOf("in.csv", customers), ShortenOptions{}, today)
		must(t, err)
		defer plan.Close()
		limited := fault.Received{Reason: fault.RateLimited}.Err().After(time.Hour)
		away := fault.Received{Reason: fault.Unavailable}.Err().After(40 * time.Second)
		start := time.Now()
		backend.refusals = []error{limited, limited, away}
		summary, err := plan.Run(t.Context(), io.Discard, Watcher{})
		if err != nil || summary.Made != 2 || time.Since(start) < 2*time.Hour {
			t.Errorf("after %v the run gave %+v, %v", time.Since(start), summary, err)
		}
		backend.refusals = []error{away, away, away}
		if _, err := plan.Run(t.Context(), io.Discard, Watcher{}); !fault.Is(err, fault.Unavailable) {
			t.Errorf("a long outage gave %v", err)
		}
	})
}
