package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestCellsAreShownAndHeldAsExcelizeReadsThem(t *testing.T) {
	values := []any{
		"text", "007", "a_x000D_b", "_x005F_x0041_", strings.Repeat("长", 5000), true, false, 0, 42, -3.25, 1e-9, 1.0 / 3,
		time.Date(2026, 3, 1, 12, 30, 0, 0, time.UTC),
	}
	formats := []string{"General", "@", "0.00", "000000", "yyyy-mm-dd hh:mm", `"No. "@`, `0;(0);"none";"<"@">"`, "0%"}
	book := excelize.NewFile()
	defer book.Close()
	var err error
	for row, format := range formats {
		style, errStyle := book.NewStyle(&excelize.Style{CustomNumFmt: &format})
		first, last := fmt.Sprint("B", 2*row+1), fmt.Sprint("Z", 2*row+1)
		err = errors.Join(err, errStyle, book.SetSheetRow("Sheet1", first, &values), book.SetCellStyle("Sheet1", first, last, style))
	}
	err = errors.Join(err, book.SetSheetRow("Sheet1", "A2", &values))
	err = errors.Join(err, book.SetCellRichText("Sheet1", "C4", []excelize.RichTextRun{{Text: "two "}, {Text: "runs"}}))
	var file bytes.Buffer
	err = errors.Join(err, book.Write(&file))
	held, errHeld := book.GetRows("Sheet1", excelize.Options{RawCellValue: true})
	shown, errShown := book.GetRows("Sheet1")
	table, errOpen := Open(File{ReaderAt: bytes.NewReader(file.Bytes()), Size: int64(file.Len())}, Options{})
	if err := errors.Join(err, errHeld, errShown, errOpen); err != nil {
		t.Fatal(err)
	}
	defer table.Close()

	count := 0
	for row, err := range table.Rows() {
		if err != nil {
			t.Fatal(err)
		}
		for column, text := range shown[count][:len(held[count])] {
			if want := (Cell{Text: trim(text), Value: held[count][column]}); row.Cell(column) != want {
				t.Errorf("%s%d is %.40v, want %.40v", ColumnName(column), row.Number, row.Cell(column), want)
			}
		}
		count++
	}
	if count != len(shown) {
		t.Errorf("%d rows were read, want %d", count, len(shown))
	}
}
