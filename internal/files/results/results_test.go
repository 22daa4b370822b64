package results

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/simplifiedchinese"

	"duan/internal/files/filestest"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// clickedService has a link for each code that is a number, with that many clicks.
type clickedService struct {
	filestest.Recorder
	// more is added to each link's clicks.
	more int64
}

func (s *clickedService) LookupClicks(_ context.Context, shortURLs []string) ([]link.Clicks, error) {
	answers := make([]link.Clicks, len(shortURLs))
	for i, shortURL := range shortURLs {
		a := &answers[i]
		_, err := fmt.Sscanf(shortURL, "https://s.example/go/%d", &a.Clicks)
		a.Found = err == nil
		a.Clicks += s.more
		if a.Clicks > 0 {
			a.FirstClickAt, a.LastClickAt = filestest.Today, filestest.Today.Add(13*time.Hour)
		}
	}
	return answers, filestest.Sendable(shortURLs)
}

// linked spells out each @ as the start of a short URL, and each # as the two times of a clicked link.
var linked = strings.NewReplacer("@", "https://s.example/go/", "#", "2029-06-01 20:00:00,2029-06-02 09:00:00").Replace

func countClicks(t *testing.T, name, content string, o Options, more int64) (*job, Summary) {
	t.Helper()
	j := new(job)
	o.Zone = "Asia/Shanghai"
	clicks, err := Open(t.Context(), &clickedService{more: more}, filestest.FileOf(name, content), o, filestest.Today)
	if err != nil {
		j.Said.WriteString(err.Error())
		return j, Summary{}
	}
	defer clicks.Close()
	j.Said.WriteString(strings.Join(fault.InEnglish(clicks.Notes), "\n"))
	summary, err := clicks.Run(t.Context(), &j.Out, j.Watcher())
	must(t, err)
	return j, summary
}

func (j *job) wantOutput(t *testing.T, want string) {
	t.Helper()
	if j.Out.String() != want {
		t.Errorf("the output is\n%s\nwant\n%s\nwith the messages\n%s", &j.Out, want, &j.Said)
	}
}

func TestEachColumnOfLinksGetsItsClicksAndASecondRunRefreshesThem(t *testing.T) {
	for name, c := range map[string]struct{ sheet, first, second string }{
		"channels": {
			"name,short_url_sms,short_url_email\r\nAda,@2,@0\r\n",
			"name,short_url_sms,short_url_email,clicks_sms,first_click_sms,last_click_sms," +
				"clicks_email,first_click_email,last_click_email\r\nAda,@2,@0,2,#,0,,\r\n",
			"name,short_url_sms,short_url_email,clicks_sms,first_click_sms,last_click_sms," +
				"clicks_email,first_click_email,last_click_email\r\nAda,@2,@0,3,#,1,#\r\n",
		},
		"the user's own clicks": {
			"Clicks,Link\n77,s.example/go/0?x\n",
			"Clicks,Link,clicks_2,first_click_2,last_click_2\n77,s.example/go/0?x,0,,\n",
			"Clicks,Link,clicks_2,first_click_2,last_click_2\n77,s.example/go/0?x,1,#\n",
		},
		"another shortener's links": {
			"short_url,short_url_2\nhttps://bit.example/a,@0\n",
			"short_url,short_url_2,clicks_2,first_click_2,last_click_2\nhttps://bit.example/a,@0,0,,\n",
			"short_url,short_url_2,clicks_2,first_click_2,last_click_2\nhttps://bit.example/a,@0,1,#\n",
		},
		"no header": {"5,@0,,\n6,@1,,\n", "5,@0,,,0,,\n6,@1,,,1,#\n", "5,@0,,,1,#\n6,@1,,,2,#\n"},
	} {
		t.Run(name, func(t *testing.T) {
			j, _ := countClicks(t, "in.csv", linked(c.sheet), Options{}, 0)
			j.wantOutput(t, linked(c.first))
			j.WantSaid(t, "Asia/Shanghai", "UTC+08:00")
			j, _ = countClicks(t, "in.csv", j.Out.String(), Options{}, 1)
			j.wantOutput(t, linked(c.second))
			j.WantSaid(t, "filled anew")
		})
	}
}

func TestARowWithAnUnknownLinkIsReportedAndIsNeverUnclicked(t *testing.T) {
	gbk := func(text string) string { return filestest.Encoded(t, simplifiedchinese.GBK, linked(text)) }
	const header = "客户名单\n姓名,short_url_a,short_url_b"
	sheet := gbk(header + "\n张三,@0,@0\n李四,@0,@gone\n王五,@4,没有\n赵六,,\n孙七,,@0\n")
	const wider = header + ",clicks_a,first_click_a,last_click_a,clicks_b,first_click_b,last_click_b\n"

	j, summary := countClicks(t, "in.csv", sheet, Options{Only: Unclicked}, 0)
	j.wantOutput(t, gbk(wider+"张三,@0,@0,0,,,0,,\n孙七,,@0,,,,0,,\n"))
	j.WantSaid(t, linked(`row 4: "@gone" is not one of your links`), `row 5: "没有" is not`, "row 6: it has no short link")
	if want := (Summary{Rows: 5, Clicked: 1, Unclicked: 2, Unknown: 1, WithoutLink: 1, Failed: 2}); summary != want {
		t.Errorf("the summary is %+v, want %+v", summary, want)
	}
	j, _ = countClicks(t, "in.csv", sheet, Options{Only: Clicked}, 0)
	j.wantOutput(t, gbk(wider+"王五,@4,没有,4,#,,,\n"))
	j, _ = countClicks(t, "in.csv", filestest.Customers, Options{}, 0)
	j.WantSaid(t, "no column holds short links of https://s.example/go")
}

func TestRowsKeepTheirOwnClicksAcrossBatches(t *testing.T) {
	var sheet, want strings.Builder
	for n := range 2500 {
		fmt.Fprintf(&sheet, "@%d,@0\n", n+1)
		fmt.Fprintf(&want, "@%[1]d,@0,%[1]d,#,0,,\n", n+1)
	}
	j, _ := countClicks(t, "in.csv", linked(sheet.String()), Options{}, 0)
	j.wantOutput(t, linked(want.String()))
}

func openWritten(t *testing.T, j *job) *excelize.File {
	t.Helper()
	f, err := excelize.OpenReader(strings.NewReader(j.Out.String()))
	must(t, err)
	t.Cleanup(func() { f.Close() })
	return f
}

func wantValues(t *testing.T, f *excelize.File, want ...[]string) {
	t.Helper()
	rows, err := f.GetRows(filestest.FirstSheet)
	must(t, err)
	if !reflect.DeepEqual(rows, want) {
		t.Errorf("the sheet shows %q, want %q", rows, want)
	}
}

func TestAWorkbookGetsRealNumbersAndTimesInColumnsThatShowThem(t *testing.T) {
	rows := [][]string{{"name", "short_url"}, {"Ada", linked("@2")}, {"Bo", linked("@0")}}
	sheet := filestest.WorkbookOf(t, rows, func(f *excelize.File) error { return f.SetColWidth(filestest.FirstSheet, "B", "H", 5) })
	j, _ := countClicks(t, "in.xlsx", sheet, Options{}, 0)
	j, _ = countClicks(t, "in.xlsx", j.Out.String(), Options{}, 1)
	f := openWritten(t, j)
	wantValues(t, f, []string{"name", "short_url", "clicks", "first_click", "last_click"},
		[]string{"Ada", linked("@2"), "3", "6/1/29 20:00", "6/2/29 09:00"},
		[]string{"Bo", linked("@0"), "1", "6/1/29 20:00", "6/2/29 09:00"})
	if kind, _ := f.GetCellType(filestest.FirstSheet, "C2"); kind != excelize.CellTypeUnset {
		t.Errorf("the clicks have the type %d, and are no plain number", kind)
	}
	for column, want := range map[string]float64{"B": 5, "D": 18, "E": 18, "F": 5} {
		if width, _ := f.GetColWidth(filestest.FirstSheet, column); width != want {
			t.Errorf("column %s is %v wide, want %v", column, width, want)
		}
	}
}

func TestAWorkbookWithRowsLeftOutKeepsValuesAndHyperlinksAndNothingOfTheRest(t *testing.T) {
	rows := [][]string{{"name", "page", "short_url"}, {"Clicker", "", linked("@2")}, {"Bo", "Open", linked("@0")}}
	sheet := filestest.WorkbookOf(t, rows, func(f *excelize.File) error {
		return errors.Join(
			f.SetCellHyperLink(filestest.FirstSheet, "B2", "https://example.com/Clicker", "External"),
			f.SetCellHyperLink(filestest.FirstSheet, "B3", "https://example.com/bo?a&b", "External"),
			filestest.SetNumber(f, "A3", 42, "00000"),
			f.AddTable(filestest.FirstSheet, &excelize.Table{Range: "A1:C3"}),
		)
	})
	j, _ := countClicks(t, "in.xlsx", sheet, Options{Only: Unclicked}, 0)
	j.WantSaid(t, "only this sheet")
	wantValues(t, openWritten(t, j), []string{"name", "page", "short_url", "clicks", "first_click", "last_click"},
		[]string{"00042", "Open", linked("@0"), "0"})
	if _, target, _ := openWritten(t, j).GetCellHyperLink(filestest.FirstSheet, "B2"); target != "https://example.com/bo?a&b" {
		t.Errorf("the hyperlink goes to %q", target)
	}

	archive, err := zip.NewReader(strings.NewReader(j.Out.String()), int64(j.Out.Len()))
	must(t, err)
	for _, part := range archive.File {
		content, err := part.Open()
		must(t, err)
		text, err := io.ReadAll(content)
		must(t, err)
		if strings.Contains(string(text), "Clicker") {
			t.Errorf("%s tells of the row that was left out", part.Name)
		}
	}
}
