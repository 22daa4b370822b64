package sheet

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// customersWith returns a dressed sheet of three rows and two columns.
func customersWith(t *testing.T, dress func(*excelize.File) error) Table {
	f := excelize.NewFile()
	defer f.Close()
	must(t, errors.Join(
		f.SetSheetRow("Sheet1", "A1", &[]string{"name", "url"}),
		f.SetSheetRow("Sheet1", "A2", &[]string{"Zed", "example.com/z"}),
		f.SetSheetRow("Sheet1", "A3", &[]string{"Amy", "example.com/a"}),
		dress(f),
	))
	buffer, err := f.WriteToBuffer()
	must(t, err)
	table, err := Open(fileOf(buffer.String()), Options{})
	must(t, err)
	t.Cleanup(func() { table.Close() })
	return table
}

// wantParts appends a column, and checks that each part then holds some texts.
func wantParts(t *testing.T, table Table, want map[string][]string) {
	t.Helper()
	var out strings.Builder
	must(t, table.Extend(&out, oneColumn, oneCell))
	for name, texts := range want {
		for _, text := range texts {
			if got := partOf(t, unzip(t, out.String()), name); !strings.Contains(got, text) {
				t.Errorf("%s lacks %s:\n%s", name, text, got)
			}
		}
	}
}

func TestANewColumnJoinsTheTable(t *testing.T) {
	table := customersWith(t, func(f *excelize.File) error { return f.AddTable("Sheet1", &excelize.Table{Range: "A1:B3"}) })
	wantParts(t, table, map[string][]string{"xl/tables/table1.xml": {
		`"Table1" ref="A1:C3"`, `<autoFilter ref="A1:C3"`, `count="3"`, `<tableColumn id="3" name="new"/></tableColumns>`,
	}})
	if left := RangeLeftOut(table, oneColumn); left != "" {
		t.Errorf("%s is said to be left out", left)
	}
}

func TestANewColumnJoinsTheFilter(t *testing.T) {
	table := customersWith(t, func(f *excelize.File) error { return f.AutoFilter("Sheet1", "A1:B3", nil) })
	wantParts(t, table, map[string][]string{sheetPart: {`<autoFilter ref="$A$1:$C$3"`}, indexPart: {"!$A$1:$C$3<"}})
}

func TestATableThatCannotGrowIsNamedAndItsNeighbourLeftAlone(t *testing.T) {
	table := customersWith(t, func(f *excelize.File) error {
		return errors.Join(
			f.AddTable("Sheet1", &excelize.Table{Range: "A1:B3"}),
			f.AddTable("Sheet1", &excelize.Table{Range: "D1:E3"}),
		)
	})
	wantParts(t, table, map[string][]string{"xl/tables/table1.xml": {`ref="A1:B3"`}, "xl/tables/table2.xml": {`ref="D1:E3"`}})
	if left := RangeLeftOut(table, oneColumn); left != "A1:B3" {
		t.Errorf("%q is said to be left out", left)
	}
}

func TestATablesTotalsAreNoData(t *testing.T) {
	table, err := Open(fileOf(parts{
		sheetPart:      sheetOf(strings.Repeat("<row><c><v>1</v></c></row>", 3), `<tablePart id="r"/>`),
		sheetRelations: relationTo("../t.xml"),
		"xl/t.xml":     `<table ref="A1:A3" totalsRowCount="1"/>`,
	}.zipped(t)), Options{})
	must(t, err)
	defer table.Close()
	var widths []int
	for row, err := range table.Rows() {
		must(t, err)
		widths = append(widths, row.Width())
	}
	if !slices.Equal(widths, []int{1, 1, 0}) {
		t.Errorf("the rows' widths are %v", widths)
	}
}
