package sheet

import (
	"bufio"
	"cmp"
	"encoding/binary"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A job reads a sheet several times, and XML is slow to read. So its cells are
// copied to a file of their own when the workbook is opened.

type cellType int

const (
	numberCell cellType = iota
	sharedTextCell
	inlineTextCell
	formulaTextCell
	booleanCell
	dateCell
)

// cellTypes are by the attribute t. Any other cell is a number, or an error such as #N/A.
var cellTypes = map[string]cellType{
	"s": sharedTextCell, "inlineStr": inlineTextCell, "str": formulaTextCell, "b": booleanCell, "d": dateCell,
}

// storedCell is a cell as the sheet has it. The value of a shared text is its index.
type storedCell struct {
	place
	kind  cellType
	style int
	value []byte
}

func (c *storedCell) write(out *bufio.Writer) {
	head := out.AvailableBuffer()
	for _, n := range [...]int{c.row, c.column, int(c.kind), c.style, len(c.value)} {
		head = binary.AppendVarint(head, int64(n))
	}
	_, _ = out.Write(head) // Flush returns any error
	_, _ = out.Write(c.value)
}

// read leaves the row at 0 if there are no more cells.
func (c *storedCell) read(in *bufio.Reader) error {
	var size int
	for i, field := range [...]*int{&c.row, &c.column, (*int)(&c.kind), &c.style, &size} {
		n, err := binary.ReadVarint(in)
		*field = int(n)
		if i == 0 && errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
	}
	c.value = slices.Grow(c.value[:0], size)[:size]
	_, err := io.ReadFull(in, c.value)
	return err
}

// rowReader is one reading of a sheet.
type rowReader struct {
	*workbook
	in     *bufio.Reader
	shared textReader
	// next is the first cell that no row has taken.
	next storedCell
}

func (w *workbook) Rows() iter.Seq2[*Row, error] {
	return func(yield func(*Row, error) bool) {
		r := &rowReader{workbook: w, in: w.cells.reader(), shared: textReader{sharedTexts: &w.texts}}
		if err := r.next.read(r.in); err != nil {
			yield(nil, err)
			return
		}
		for number := 1; number <= w.height; number++ {
			row, err := r.row(number)
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func (r *rowReader) row(number int) (*Row, error) {
	const usualWidth = 8
	row := &Row{Number: number}
	if r.next.row == number {
		row.Cells = make([]Cell, 0, min(r.width, usualWidth))
	}
	for r.next.row == number {
		cell, err := r.cell(&r.next)
		if err != nil {
			return nil, err
		}
		if cell != (Cell{}) || len(r.next.value) == 0 {
			*row.reach(r.next.column) = cell
		}
		if err := r.next.read(r.in); err != nil {
			return nil, err
		}
	}
	for _, l := range r.links.inRow(number) {
		cell := row.reach(int(l.column))
		cell.Link, cell.Computed = l.target, l.target == ""
	}
	r.blankTotals(row)
	return row, nil
}

// reach returns a cell, and widens the row to it if need be.
func (r *Row) reach(column int) *Cell {
	if missing := column + 1 - len(r.Cells); missing > 0 {
		r.Cells = append(r.Cells, make([]Cell, missing)...)
	}
	return &r.Cells[column]
}

var booleans = map[string]string{"0": "FALSE", "1": "TRUE"}

func (r *rowReader) cell(c *storedCell) (_ Cell, err error) {
	value := string(c.value)
	if c.kind == sharedTextCell && value != "" {
		index, _ := strconv.Atoi(strings.TrimSpace(value)) // readLayout has checked it
		if value, err = r.shared.text(index); err != nil {
			return Cell{}, err
		}
	}
	var shown string
	switch c.kind {
	case sharedTextCell, inlineTextCell:
		value = unescaped(value)
		shown, err = r.formats.text(value, c.style)
	case formulaTextCell:
		shown = value
	case booleanCell:
		shown = cmp.Or(booleans[value], value)
	case dateCell:
		shown, err = r.formats.number(r.asDays(value), c.style)
	case numberCell:
		shown, err = r.formats.number(value, c.style)
	}
	shown = trim(shown)
	// A long number is shown rounded, as 8.6138E+12, but is held whole.
	if Rounded(shown) && strings.Trim(value, "0123456789") == "" {
		shown = value
	}
	return Cell{Text: shown, Value: value}, err
}

// dateLayouts are the forms of ISO 8601 in which a cell can hold a date.
var dateLayouts = []string{"2006-01-02T15:04:05Z", "2006-01-02 15:04:05Z", "20060102T150405Z", "20060102T150405"}

// asDays returns a date as a workbook's number, or else as it is.
func (w *workbook) asDays(date string) string {
	for _, layout := range dateLayouts {
		if at, err := time.Parse(layout, date); err == nil {
			return daysSince(w.epoch(), at)
		}
	}
	return date
}
