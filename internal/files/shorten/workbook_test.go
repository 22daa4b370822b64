package shorten

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"duan/internal/files/filestest"
	"duan/internal/files/parse"
)

func TestOrdinaryFormsOfAWorkbookGiveTheSameLinks(t *testing.T) {
	var rows [][]string
	for line := range strings.Lines(filestest.Customers) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), ","))
	}
	for name, dress := range map[string]func(*excelize.File) error{
		"all text": func(*excelize.File) error { return nil },
		"real dates": func(f *excelize.File) error {
			return errors.Join(filestest.SetNumber(f, "D2", 47514, "dd/mm/yy"), filestest.SetNumber(f, "D3", 47517, "m/d"))
		},
		"dates from 1904": func(f *excelize.File) error {
			return errors.Join(f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}), f.SetCellValue(filestest.FirstSheet, "D2", time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC)))
		},
		"a hyperlink": func(f *excelize.File) error {
			return errors.Join(f.SetCellStr(filestest.FirstSheet, "B2", "example.com"), f.SetCellHyperLink(filestest.FirstSheet, "B2", "https://example.com/a?x=1", "External"))
		},
		"a formula": func(f *excelize.File) error {
			return errors.Join(f.SetCellStr(filestest.FirstSheet, "B3", "Open"), f.SetCellFormula(filestest.FirstSheet, "B3", `HYPERLINK("https://example.com/b","Open")`))
		},
		"a title and gaps": func(f *excelize.File) error {
			return errors.Join(f.InsertRows(filestest.FirstSheet, 3, 2), f.InsertRows(filestest.FirstSheet, 1, 2), f.InsertCols(filestest.FirstSheet, "A", 1), f.SetCellStr(filestest.FirstSheet, "A1", "Links"), f.MergeCell(filestest.FirstSheet, "A1", "E1"))
		},
		"a cover sheet": func(f *excelize.File) error {
			_, err := f.NewSheet("Cover")
			return errors.Join(err, f.SetCellStr("Cover", "A1", "June"), f.MoveSheet("Cover", filestest.FirstSheet))
		},
	} {
		t.Run(name, func(t *testing.T) {
			bulk(t, filestest.FileOf("in.xlsx", filestest.WorkbookOf(t, rows, dress)), Options{}).WantLinks(t, customersLinks...)
		})
	}
}

func TestAHyperlinksLabelIsNotTakenForItsComputedTarget(t *testing.T) {
	text := filestest.WorkbookOf(t, [][]string{{"id", "url"}, {"1", "example.com"}, {"2", "example.com"}}, func(f *excelize.File) error {
		return f.SetCellFormula(filestest.FirstSheet, "B2", `HYPERLINK("https://example.com/"&A2,"example.com")`, excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("B2:B3")})
	})
	j := bulk(t, filestest.FileOf("in.xlsx", text), Options{})
	j.WantLinks(t)
	j.WantSaid(t, "row 2: a formula", "row 3: a formula")
}

func TestAWorkbooksNumbersReachTheTemplateWholeAndComeBackUntouched(t *testing.T) {
	text := filestest.WorkbookOf(t, [][]string{{"id", "expires"}, {"0044"}}, func(f *excelize.File) error {
		return errors.Join(filestest.SetNumber(f, "A3", 42, "00000"), filestest.SetNumber(f, "A4", 8613800138000, "General"), filestest.SetNumber(f, "A5", 10042, "#,##0"),
			filestest.SetNumber(f, "B2", 47514.75, "yyyy-mm-dd hh:mm"), filestest.SetNumber(f, "B3", parse.LastSerial, "dd/mm/yy"))
	})
	j := bulk(t, filestest.FileOf("in.xlsx", text), Options{Template: "example.com/{id}"})
	j.WantLinks(t, "example.com/0044 2030-01-31 18:00:00", "example.com/00042", "example.com/8613800138000", "example.com/10042")

	out, err := excelize.OpenReader(strings.NewReader(j.Out.String()))
	must(t, err)
	defer out.Close()
	got, err := out.GetRows(filestest.FirstSheet)
	must(t, err)
	want := [][]string{{"id", "expires", "short_url"}, {"0044", "2030-01-31 18:00", "S1"}, {"00042", "31/12/99", "S2"}, {"8.613800138E+12", "", "S3"}, {"10,042", "", "S4"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("wrote %q, want %q", got, want)
	}
}
