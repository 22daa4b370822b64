package shorten

import (
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"duan/internal/files/filestest"
	"duan/internal/lib/sheet"
)

func inspect(t *testing.T, file sheet.File, o Options) (*Preview, Options) {
	t.Helper()
	preview, settled, err := Inspect(t.Context(), new(filestest.Recorder), file, o)
	must(t, err)
	return preview, settled
}

func TestThePreviewsGuessesGiveTheLinksThatACommandWould(t *testing.T) {
	swap := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(filestest.Customers) }
	for name, text := range map[string]string{
		"clean":            filestest.Customers,
		"semicolons":       swap(",", ";"),
		"a mark and CRLF":  "\ufeff" + swap("\n", "\r\n"),
		"a title":          "[June] Links\n\n" + filestest.Customers,
		"spare columns":    swap("\n", ",,\n"),
		"Chinese headings": swap("url", "长链接", "title", "标题", "expires", "过期时间"),
		"unknown heading":  swap("url", "page"),
	} {
		t.Run(name, func(t *testing.T) {
			file := filestest.FileOf("in.csv", text)
			preview, settled := inspect(t, file, Options{})
			if len(preview.Columns) != 4 || len(preview.Rows) != 2 || preview.Rows[0].Cells[0] != "0044123" {
				t.Errorf("the preview is %+v", preview)
			}
			bulk(t, file, settled).WantLinks(t, customersLinks...)
		})
	}
}

func TestChosenUsesOverruleTheHeadings(t *testing.T) {
	file := filestest.FileOf("in.csv", filestest.Customers)
	j := bulk(t, file, Options{Uses: []Use{UseAlias, UseURL, UseChannel, UseIgnore}})
	j.WantLinks(t, "https://example.com/a?x=1 0044123 Spring", "https://example.com/b 8613800138000 Summer")
	bulk(t, file, Options{Uses: []Use{UseTitle, UseURL, UseTitle}}).WantSaid(t, `both column A ("phone") and column C`)
	bulk(t, file, Options{Uses: []Use{"size", UseURL}}).WantSaid(t, `column A cannot be used as "size"`)
}

func TestAnEarlierResultIsFilledAnewUnlessItIsIgnored(t *testing.T) {
	file := filestest.FileOf("in.csv", "url,short_url,error\nhttps://example.com/a,,the row has no URL\n")
	_, settled := inspect(t, file, Options{})
	if got := bulk(t, file, settled).Out.String(); got != "url,short_url,error\nhttps://example.com/a,S1,\n" {
		t.Errorf("wrote %q", got)
	}
	settled.Uses = []Use{UseURL, UseIgnore, UseIgnore}
	if got := bulk(t, file, settled).Out.String(); !strings.HasPrefix(got, "url,short_url,error,short_url_2\n") {
		t.Errorf("wrote %q", got)
	}
}

func TestThePreviewOfAWorkbookNamesTheSheetThatIsRun(t *testing.T) {
	book := excelize.NewFile()
	defer book.Close()
	fileWith := func(name string, rows ...[]string) sheet.File {
		_, err := book.NewSheet(name)
		must(t, err)
		for i, row := range rows {
			must(t, book.SetSheetRow(name, "A"+string(rune('1'+i)), &row))
		}
		saved, err := book.WriteToBuffer()
		must(t, err)
		return filestest.FileOf("in.xlsx", saved.String())
	}
	file := fileWith("客户", []string{"姓名", "手机号"}, []string{"张三", "13800138000"})
	preview, settled := inspect(t, file, Options{})
	if !slices.Equal(preview.Sheets, []string{"客户", "Sheet1"}) || settled.HasDestination() {
		t.Errorf("the preview is %+v, with %+v", preview, settled)
	}
	settled.Template = "https://example.com/" + preview.Columns[1].Place
	bulk(t, file, settled).WantLinks(t, "https://example.com/13800138000")

	file = fileWith("Pages", []string{"url"}, []string{"https://example.com/a"})
	_, settled = inspect(t, file, Options{})
	bulk(t, file, settled).WantLinks(t, "https://example.com/a")
}
