package sheet

import "errors"

// Appended is the place of a column that comes after the widest row.
const Appended = -1

// Additions are the columns that a table is written out with.
type Additions struct {
	Columns []Addition
	// HeaderRow is the number of the row of headings, or 0 if there is none.
	HeaderRow int
	// DataColumn is any column of the data that the new cells belong to.
	DataColumn int
	// Selective must be set if rows may be left out. A workbook is then written
	// anew, with this sheet alone and with values in place of formulas.
	Selective bool
}

// ErrLeaveOut is returned in place of a row's new cells, to leave the row out.
var ErrLeaveOut = errors.New("the row is left out")

// Kind is how a workbook holds a column's cells. A cell whose text is not of that
// kind, such as a heading, stays text.
type Kind int

// The kinds of column. A Time is given in the layout time.DateTime.
const (
	Text Kind = iota
	Count
	Time
	Decimal
)

// Addition is one column to fill.
type Addition struct {
	Heading string
	// At is the column whose cells are replaced, or Appended.
	At   int
	Kind Kind
}

// Headings returns the cells of the header row.
func (a Additions) Headings() []string {
	headings := make([]string, len(a.Columns))
	for i, column := range a.Columns {
		headings[i] = column.Heading
	}
	return headings
}

// appended returns the headings of the columns that the table does not have yet.
func (a Additions) appended() []string {
	var headings []string
	for _, column := range a.Columns {
		if column.At == Appended {
			headings = append(headings, column.Heading)
		}
	}
	return headings
}

// places returns where each column goes in a table of some width.
func (a Additions) places(width int) []int {
	places := make([]int, len(a.Columns))
	for i, column := range a.Columns {
		places[i] = column.At
		if column.At == Appended {
			places[i] = width
			width++
		}
	}
	return places
}
