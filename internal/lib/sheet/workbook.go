package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"iter"
	"strconv"
	"strings"

	"duan/internal/lib/fault"

	"github.com/xuri/excelize/v2"
)

// workbook is one sheet of an .xlsx file. excelize reads its cells. Hyperlinks
// are read, and new cells written, by streaming over the sheet's XML, since
// excelize holds a whole sheet in memory for either, and rebuilds the file.
type workbook struct {
	archive *zip.Reader
	memory  allowance
	cells   *excelize.File
	// name is the sheet's, index its place among all sheets, and others the other
	// visible ones.
	name   string
	index  int
	others []string
	// part is the sheet's file in the archive.
	part     *zip.File
	partName string
	// from1904 is set if the workbook counts days from 1904.
	from1904 bool
	layout
}

func openWorkbook(f File, name string) (Table, error) {
	archive, err := openArchive(f)
	if err != nil {
		return nil, err
	}
	w := &workbook{archive: archive, memory: allowanceFor(archive)}
	if err := w.choose(name); err != nil {
		return nil, err
	}
	styles, err := w.readStyles()
	if err != nil {
		return nil, err
	}
	if err := w.readLayout(); err != nil {
		return nil, err
	}
	if err := w.openExcerpt(styles, f.Scratch); err != nil {
		return nil, err
	}
	return w, nil
}

// safely keeps a workbook that makes the library panic from ending the program.
func safely(read func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
		if err != nil {
			err = damaged(err)
		}
	}()
	return read()
}

// choose takes the named sheet, or the first that is visible.
func (w *workbook) choose(wanted string) error {
	index := w.find(indexPart)
	if index == nil {
		return damaged(fmt.Errorf("it has no %s", indexPart))
	}
	targets, err := w.relations(indexPart)
	if err != nil {
		return err
	}
	count := 0
	err = walkSidePart(index, func(n *node) error {
		if properties, found := n.starts("workbookPr"); found {
			w.from1904, _ = strconv.ParseBool(attribute(properties, "date1904"))
		}
		s, found := n.starts("sheets", "sheet")
		if !found {
			return nil
		}
		if count == maxSheets {
			return errTooManySheets.New(maxSheets)
		}
		// Excel's names have up to 31 characters.
		name := fmt.Sprintf("%.100s", attribute(s, "name"))
		state, target := attribute(s, "state"), targets[attribute(s, "id")]
		visible := (state == "" || state == "visible") && !strings.Contains(target, "chartsheet")
		if w.name == "" && (strings.EqualFold(name, wanted) || wanted == "" && visible) {
			w.name, w.index, w.partName = name, count, resolve(indexPart, target)
		} else if visible {
			w.others = append(w.others, name)
		}
		count++
		return nil
	})
	if err != nil {
		return err
	}
	if w.name == "" {
		return errNoSuchSheet.New(wanted, fmt.Sprintf("%q", w.others))
	}
	w.part = w.find(w.partName)
	if w.part == nil {
		return damaged(fmt.Errorf("it has no %s", w.partName))
	}
	return nil
}

// OtherSheets returns the visible sheets that a table, if it is a workbook's, is not.
func OtherSheets(t Table) []string {
	if w, ok := t.(*workbook); ok {
		return w.others
	}
	return nil
}

// IsWorkbook reports whether a table is a sheet of a workbook.
func IsWorkbook(t Table) bool {
	_, ok := t.(*workbook)
	return ok
}

// CountsFrom1904 reports whether a table's dates are days since 1904, and not 1900.
func CountsFrom1904(t Table) bool {
	w, ok := t.(*workbook)
	return ok && w.from1904
}

func (w *workbook) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		var shown, held *excelize.Rows
		err := safely(func() (err error) {
			if shown, err = w.cells.Rows(excerptSheet); err == nil {
				held, err = w.cells.Rows(excerptSheet)
			}
			return err
		})
		if err != nil {
			yield(nil, err)
			return
		}
		defer shown.Close()
		defer held.Close()
		for number, more := 1, true; more; number++ {
			var row *Row
			err := safely(func() (err error) {
				if more = shown.Next() && held.Next(); more {
					row, err = w.row(number, shown, held)
				}
				return errors.Join(err, shown.Error())
			})
			if (more || err != nil) && !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (w *workbook) row(number int, shown, held *excelize.Rows) (*Row, error) {
	texts, errShown := shown.Columns()
	values, errHeld := held.Columns(excelize.Options{RawCellValue: true})
	row := &Row{Number: number, Cells: make([]Cell, max(len(texts), len(values)))}
	for i, text := range texts {
		row.Cells[i].Text = trim(text)
	}
	for i, value := range values {
		row.Cells[i].Value = value
		// A long number is shown rounded, as 8.6138E+12, but is held whole.
		if Rounded(row.Cells[i].Text) && strings.Trim(value, "0123456789") == "" {
			row.Cells[i].Text = value
		}
	}
	for _, l := range w.links.inRow(number) {
		if missing := int(l.column) + 1 - len(row.Cells); missing > 0 {
			row.Cells = append(row.Cells, make([]Cell, missing)...)
		}
		row.Cells[l.column].Link, row.Cells[l.column].Computed = l.target, l.target == ""
	}
	w.blankTotals(row)
	return row, errors.Join(errShown, errHeld)
}

func (w *workbook) CanHold(string) bool { return true }

func (w *workbook) Describe() fault.Note { return formatSheet.New(w.name) }

func (*workbook) Loose() bool { return false }

func (w *workbook) Close() error { return w.cells.Close() }
