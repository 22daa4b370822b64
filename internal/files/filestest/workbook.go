package filestest

import (
	"errors"
	"testing"

	"github.com/xuri/excelize/v2"
)

// FirstSheet is the name of a new workbook's sheet.
const FirstSheet = "Sheet1"

// WorkbookOf returns a workbook with the rows, once it has been dressed.
func WorkbookOf(t *testing.T, rows [][]string, dress func(*excelize.File) error) string {
	t.Helper()
	f := excelize.NewFile()
	defer f.Close()
	for i, row := range rows {
		check(t, f.SetSheetRow(FirstSheet, "A"+string(rune('1'+i)), &row))
	}
	check(t, dress(f))
	buffer, err := f.WriteToBuffer()
	check(t, err)
	return buffer.String()
}

// SetNumber puts a number in a cell, with the format that shows it.
func SetNumber(f *excelize.File, cell string, value float64, format string) error {
	style, err := f.NewStyle(&excelize.Style{CustomNumFmt: &format})
	return errors.Join(err, f.SetCellFloat(FirstSheet, cell, value, -1, 64), f.SetCellStyle(FirstSheet, cell, cell, style))
}
