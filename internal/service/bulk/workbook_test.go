package bulk

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

const first = "Sheet1"

// workbookOf returns a workbook with the rows, once it has been dressed.
func workbookOf(t *testing.T, rows [][]string, dress func(*excelize.File) error) string {
	t.Helper()
	f := excelize.NewFile()
	defer f.Close()
	for i, row := range rows {
		must(t, f.SetSheetRow(first, "A"+string(rune('1'+i)), &row))
	}
	must(t, dress(f))
	buffer, err := f.WriteToBuffer()
	must(t, err)
	return buffer.String()
}

func setNumber(f *excelize.File, cell string, value float64, format string) error {
	style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
	return errors.Join(err, f.SetCellFloat(first, cell, value, -1, 64), f.SetCellStyle(first, cell, cell, style))
}

func TestOrdinaryFormsOfAWorkbookGiveTheSameLinks(t *testing.T) {
	var rows [][]string
	for line := range strings.Lines(customers) {
		rows = append(rows, strings.Split(strings.TrimSpace(line), ","))
	}
	for name, dress := range map[string]func(*excelize.File) error{
		"all text": func(*excelize.File) error { return nil },
		"real dates": func(f *excelize.File) error {
			return errors.Join(setNumber(f, "D2", 47514, "dd/mm/yy"), setNumber(f, "D3", 47517, "m/d"))
		},
		"dates from 1904": func(f *excelize.File) error {
			return errors.Join(f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: new(true)}), f.SetCellValue(first, "D2", time.Date(2030, 1, 31, 0, 0, 0, 0, time.UTC)))
		},
		"a hyperlink": func(f *excelize.File) error {
			return errors.Join(f.SetCellStr(first, "B2", "example.com"), f.SetCellHyperLink(first, "B2", "https://example.com/a?x=1", "External"))
		},
		"a formula": func(f *excelize.File) error {
			return errors.Join(f.SetCellStr(first, "B3", "Open"), f.SetCellFormula(first, "B3", `HYPERLINK("https://example.com/b","Open")`))
		},
		"a title and gaps": func(f *excelize.File) error {
			return errors.Join(f.InsertRows(first, 3, 2), f.InsertRows(first, 1, 2), f.InsertCols(first, "A", 1), f.SetCellStr(first, "A1", "Links"), f.MergeCell(first, "A1", "E1"))
		},
		"a cover sheet": func(f *excelize.File) error {
			_, err := f.NewSheet("Cover")
			return errors.Join(err, f.SetCellStr("Cover", "A1", "June"), f.MoveSheet("Cover", first))
		},
	} {
		t.Run(name, func(t *testing.T) {
			bulk(t, fileOf("in.xlsx", workbookOf(t, rows, dress)), ShortenOptions{}).wantLinks(t, customersLinks...)
		})
	}
}

func TestAHyperlinksLabelIsNotTakenForItsComputedTarget(t *testing.T) {
	text := workbookOf(t, [][]string{{"id", "url"}, {"1", "example.com"}, {"2", "example.com"}}, func(f *excelize.File) error {
		return f.SetCellFormula(first, "B2", `HYPERLINK("https://example.com/"&A2,"example.com")`, excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("B2:B3")})
	})
	j := bulk(t, fileOf("in.xlsx", text), ShortenOptions{})
	j.wantLinks(t)
	j.wantSaid(t, "row 2: a formula", "row 3: a formula")
}

func TestAWorkbooksNumbersReachTheTemplateWholeAndComeBackUntouched(t *testing.T) {
	text := workbookOf(t, [][]string{{"id", "expires"}, {"0044"}}, func(f *excelize.File) error {
		return errors.Join(setNumber(f, "A3", 42, "00000"), setNumber(f, "A4", 8613800138000, "General"), setNumber(f, "A5", 10042, "#,##0"),
			setNumber(f, "B2", 47514.75, "yyyy-mm-dd hh:mm"), setNumber(f, "B3", lastSerial, "dd/mm/yy"))
	})
	j := bulk(t, fileOf("in.xlsx", text), ShortenOptions{Template: "example.com/{id}"})
	j.wantLinks(t, "example.com/0044 2030-01-31 18:00:00", "example.com/00042", "example.com/8613800138000", "example.com/10042")

	out, err := excelize.OpenReader(strings.NewReader(j.out.String()))
	must(t, err)
	defer out.Close()
	got, err := out.GetRows(first)
	must(t, err)
	want := [][]string{{"id", "expires", "short_url"}, {"0044", "2030-01-31 18:00", "S1"}, {"00042", "31/12/99", "S2"}, {"8.613800138E+12", "", "S3"}, {"10,042", "", "S4"}}
	if !slices.EqualFunc(got, want, slices.Equal) {
		t.Errorf("wrote %q, want %q", got, want)
	}
}
