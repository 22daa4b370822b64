package sheet

// Appended is the place of a column that comes after the widest row.
const Appended = -1

// Additions are the columns that a table is written out with.
type Additions struct {
	Columns []Addition
	// HeaderRow is the number of the row of headings, or 0 if there is none.
	HeaderRow int
	// DataColumn is any column of the data that the new cells belong to.
	DataColumn int
}

// Addition is one column to fill.
type Addition struct {
	Heading string
	// At is the column whose cells are replaced, or Appended.
	At int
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
