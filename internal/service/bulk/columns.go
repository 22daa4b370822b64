package bulk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

const sampleRows = 300

// Column is a column that is used, and what for.
type Column struct {
	Use string `json:"use"`
	// Letter is its place, and Heading is empty if the file has no header.
	Letter  string `json:"letter"`
	Heading string `json:"heading"`
}

func (c Column) String() string { return "column " + c.label() }

// label names the column in no language.
func (c Column) label() string {
	if c.Heading == "" {
		return c.Letter
	}
	return fmt.Sprintf("%s (%q)", c.Letter, c.Heading)
}

// layout is where a sheet keeps what.
type layout struct {
	// header is empty, with the number 0, if there is none. The rows after start
	// are data.
	header  *sheet.Row
	start   int
	columns map[field]int
	used    []Column
	// ignored are the columns that the user wants copied and not interpreted.
	ignored map[int]bool
	// dataColumn is a column that the links are made from, and width is the most
	// cells in any of the first rows.
	dataColumn, width int
	// unheadedLinks are the columns of this service's links, if there is no header.
	unheadedLinks []int
	// doubt is set if the header was a guess.
	doubt fault.Note
}

func (l *layout) column(use field, index int) Column {
	return Column{Use: string(use), Letter: sheet.ColumnName(index), Heading: fmt.Sprintf("%.200s", l.header.Cell(index).Text)}
}

// assign gives a column a meaning, unless another has it already.
func (l *layout) assign(f field, index int) error {
	if other, taken := l.columns[f]; taken {
		return errTwoColumnsForField.New(l.column(f, other).label(), l.column(f, index).label(), f)
	}
	l.columns[f], l.used = index, append(l.used, l.column(f, index))
	return nil
}

func (l *layout) cell(row *sheet.Row, f field) sheet.Cell {
	if index, found := l.columns[f]; found {
		return row.Cell(index)
	}
	return sheet.Cell{}
}

// overflow refuses a row that would be misread because a cell holds the separator.
func (l *layout) overflow(table sheet.Table, row *sheet.Row) error {
	if table.Loose() && l.header.Number > 0 && row.Width() > len(l.header.Cells) {
		return errRowWiderThanHeader.New(row.Width(), len(l.header.Cells))
	}
	return nil
}

// sample returns the first rows that are not empty.
func sample(table sheet.Table) (rows []*sheet.Row, err error) {
	memory := 0
	for row, err := range table.Rows() {
		if err != nil {
			return nil, err
		}
		if row.Width() == 0 {
			continue
		}
		rows = append(rows, row)
		memory += row.Memory()
		if len(rows) == sampleRows || memory > sheet.SampleBytes {
			break
		}
	}
	return rows, nil
}

// missingColumn is an error that another sheet of the workbook might not have.
type missingColumn struct{ error }

func (m missingColumn) Unwrap() error { return m.error }

// openTable returns the first sheet in which arrange finds its columns.
func openTable(file sheet.File, o sheet.Options, arrange func(sheet.Table) (*layout, error)) (sheet.Table, *layout, error) {
	var others []string
	var first error
	for chosen := o.Sheet != ""; ; o.Sheet, others = others[0], others[1:] {
		table, err := sheet.Open(file, o)
		if err != nil {
			return nil, nil, err
		}
		l, err := arrange(table)
		if err == nil {
			return table, l, nil
		}
		if table.Close(); first == nil {
			first, others = err, sheet.OtherSheets(table)
		}
		if _, missing := errors.AsType[missingColumn](err); !missing {
			return nil, nil, err
		} else if chosen || len(others) == 0 {
			return nil, nil, first
		}
	}
}

func headingIndex(header *sheet.Row, name string) int {
	if exact := slices.IndexFunc(header.Cells, func(c sheet.Cell) bool { return c.Text == name }); exact >= 0 || headingKey(name) == "" {
		return exact
	}
	return slices.IndexFunc(header.Cells, func(c sheet.Cell) bool { return headingKey(c.Text) == headingKey(name) })
}

// find returns the column with a heading, letter or number, or an error that
// lists the headings.
func (l *layout) find(flag, name string) (int, error) {
	if index := headingIndex(l.header, name); index >= 0 {
		return index, nil
	}
	if index := placeOf(name); index >= 0 {
		return index, nil
	}
	return 0, missingColumn{errNoSuchColumn.New(flag, name, l.listHeadings())}
}

// placeOf returns the column that a number or letter names, or -1.
func placeOf(name string) int {
	if n := number(name); n > 0 {
		return n - 1
	}
	for index := range 52 {
		if sheet.ColumnName(index) == name {
			return index
		}
	}
	return -1
}

// ignore sets aside the named columns, and any others with the same heading.
func (l *layout) ignore(names []string) error {
	l.ignored = make(map[int]bool)
	for _, name := range names {
		index, err := l.find("--ignore", name)
		if err != nil {
			return err
		}
		l.ignored[index] = true
		key := headingKey(name)
		for other, cell := range l.header.Cells {
			if key != "" && headingKey(cell.Text) == key {
				l.ignored[other] = true
			}
		}
	}
	return nil
}

func (l *layout) listHeadings() string {
	var names []string
	for _, c := range l.header.Cells[:min(l.header.Width(), 30)] {
		names = append(names, fmt.Sprintf("%.40q", c.Text))
	}
	if len(names) == 0 {
		return ""
	}
	return "; the headings are " + strings.Join(names, ", ")
}

// findURLs returns the one column that holds destinations. A heading decides
// between columns that hold URLs, unless it is only one like "Photo URL".
func (l *layout) findURLs(rows []*sheet.Row) (int, error) {
	var named, plain, bare []int
	for index := range l.width {
		if l.ignored[index] || slices.Contains(l.unheadedLinks, index) {
			continue
		}
		var cells, urls, possible int
		for _, row := range rows {
			if text := row.Cell(index).URL(); text != "" && row.Number > l.header.Number {
				if cells++; sheet.IsURL(text) {
					urls++
				}
				if sheet.MayBeURL(text) {
					possible++
				}
			}
		}
		switch f := bulkField(l.header.Cell(index).Text); {
		case f == fieldURL && (possible > 0 || len(rows) < 2):
			named = append(named, index)
		case f != "" && f != fieldURL:
		case urls*3 > cells:
			plain = append(plain, index)
		case possible*2 > cells || f == fieldURL:
			bare = append(bare, index)
		}
	}
	if len(named) == 1 && bulkHeadings[headingKey(l.header.Cell(named[0]).Text)] != fieldURL {
		named = append(named, plain...)
	}
	for _, found := range [][]int{named, plain, bare} {
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return 0, errTwoURLColumns.New(l.column(fieldURL, found[0]).label(), l.column(fieldURL, found[1]).label())
		}
	}
	return 0, missingColumn{errNoURLColumn.New(l.listHeadings())}
}
