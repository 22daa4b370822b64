// Package layout finds a sheet's header, and which column holds what.
package layout

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"duan/internal/files"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

const sampleRows = 300

// Layout is where a sheet keeps what.
type Layout struct {
	// Header is empty, with the number 0, if there is none. The rows after start
	// are data.
	Header  *sheet.Row
	Start   int
	Columns map[Field]int
	Used    []files.Column
	// Ignored are the columns that the user wants copied and not interpreted.
	Ignored map[int]bool
	// DataColumn is a column that the links are made from, and width is the most
	// cells in any of the first rows.
	DataColumn, Width int
	// UnheadedLinks are the columns of this service's links, if there is no header.
	UnheadedLinks []int
	// Doubt is set if the header was a guess.
	Doubt fault.Note
}

// New returns a layout in which no column has a use yet. rows are the sheet's Sample.
func New(rows []*sheet.Row, header *sheet.Row, doubt fault.Note) *Layout {
	l := &Layout{Header: header, Start: header.Number, Doubt: doubt, Columns: map[Field]int{}, Ignored: map[int]bool{}}
	for _, row := range rows {
		l.Width = max(l.Width, len(row.Cells))
	}
	return l
}

// IsData reports whether a row is below the header, and not empty.
func (l *Layout) IsData(row *sheet.Row) bool { return row.Number > l.Start && row.Width() > 0 }

// DataRows reads a table's rows of data. It ends with an error once ctx is done.
func (l *Layout) DataRows(ctx context.Context, table sheet.Table) iter.Seq2[*sheet.Row, error] {
	return func(yield func(*sheet.Row, error) bool) {
		for row, err := range table.Rows() {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				yield(nil, err)
				return
			}
			if l.IsData(row) && !yield(row, nil) {
				return
			}
		}
	}
}

// Column describes a column to the user.
func (l *Layout) Column(use Field, index int) files.Column {
	return files.Column{Use: string(use), Letter: sheet.ColumnName(index), Heading: fmt.Sprintf("%.200s", l.Header.Cell(index).Text)}
}

// Assign gives a column a meaning, unless another has it already.
func (l *Layout) Assign(f Field, index int) error {
	if other, taken := l.Columns[f]; taken {
		return errTwoColumnsForField.New(l.Column(f, other).Label(), l.Column(f, index).Label(), f)
	}
	l.Columns[f], l.Used = index, append(l.Used, l.Column(f, index))
	return nil
}

// Cell returns a row's cell for a field. It is empty if no column has the field.
func (l *Layout) Cell(row *sheet.Row, f Field) sheet.Cell {
	if index, found := l.Columns[f]; found {
		return row.Cell(index)
	}
	return sheet.Cell{}
}

// Overflow refuses a row that would be misread because a cell holds the separator.
func (l *Layout) Overflow(table sheet.Table, row *sheet.Row) error {
	if table.Loose() && l.Header.Number > 0 && row.Width() > len(l.Header.Cells) {
		return errRowWiderThanHeader.New(row.Width(), len(l.Header.Cells))
	}
	return nil
}

// Sample returns the first rows that are not empty.
func Sample(table sheet.Table) (rows []*sheet.Row, err error) {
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

// MissingColumn is an error that another sheet of the workbook might not have.
type MissingColumn struct{ Err error }

func (m MissingColumn) Error() string { return m.Err.Error() }

func (m MissingColumn) Unwrap() error { return m.Err }

// OpenTable returns the first sheet in which arrange finds its columns.
func OpenTable(file sheet.File, o sheet.Options, arrange func(sheet.Table) (*Layout, error)) (sheet.Table, *Layout, error) {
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
		if _, missing := errors.AsType[MissingColumn](err); !missing {
			return nil, nil, err
		} else if chosen || len(others) == 0 {
			return nil, nil, first
		}
	}
}

// HeadingIndex returns the column with a heading, or -1. An exact match wins over one that differs in case or punctuation.
func HeadingIndex(header *sheet.Row, name string) int {
	if exact := slices.IndexFunc(header.Cells, func(c sheet.Cell) bool { return c.Text == name }); exact >= 0 || parse.HeadingKey(name) == "" {
		return exact
	}
	return slices.IndexFunc(header.Cells, func(c sheet.Cell) bool { return parse.HeadingKey(c.Text) == parse.HeadingKey(name) })
}

// Find returns the column with a heading, letter or number, or an error that
// lists the headings.
func (l *Layout) Find(flag, name string) (int, error) {
	if index := HeadingIndex(l.Header, name); index >= 0 {
		return index, nil
	}
	if index := placeOf(name); index >= 0 {
		return index, nil
	}
	return 0, MissingColumn{Err: errNoSuchColumn.New(flag, name, l.ListHeadings())}
}

// placeOf returns the column that a number or letter names, or -1.
func placeOf(name string) int {
	if n := parse.Number(name); n > 0 {
		return n - 1
	}
	for index := range 52 {
		if sheet.ColumnName(index) == name {
			return index
		}
	}
	return -1
}

// Ignore sets aside the named columns, and any others with the same heading.
func (l *Layout) Ignore(names []string) error {
	l.Ignored = make(map[int]bool)
	for _, name := range names {
		index, err := l.Find("--ignore", name)
		if err != nil {
			return err
		}
		l.Ignored[index] = true
		key := parse.HeadingKey(name)
		for other, cell := range l.Header.Cells {
			if key != "" && parse.HeadingKey(cell.Text) == key {
				l.Ignored[other] = true
			}
		}
	}
	return nil
}

// ListHeadings returns the first headings, as the end of an error message.
func (l *Layout) ListHeadings() string {
	var names []string
	for _, c := range l.Header.Cells[:min(l.Header.Width(), 30)] {
		names = append(names, fmt.Sprintf("%.40q", c.Text))
	}
	if len(names) == 0 {
		return ""
	}
	return "; the headings are " + strings.Join(names, ", ")
}

// FindURLs returns the one column that holds destinations. A heading decides
// between columns that hold URLs, unless it is only one like "Photo URL".
func (l *Layout) FindURLs(rows []*sheet.Row) (int, error) {
	var named, plain, bare []int
	for index := range l.Width {
		if l.Ignored[index] || slices.Contains(l.UnheadedLinks, index) {
			continue
		}
		var cells, urls, possible int
		for _, row := range rows {
			if text := row.Cell(index).URL(); text != "" && row.Number > l.Header.Number {
				if cells++; sheet.IsURL(text) {
					urls++
				}
				if sheet.MayBeURL(text) {
					possible++
				}
			}
		}
		switch f := FieldOf(l.Header.Cell(index).Text); {
		case f == URL && (possible > 0 || len(rows) < 2):
			named = append(named, index)
		case f != "" && f != URL:
		case urls*3 > cells:
			plain = append(plain, index)
		case possible*2 > cells || f == URL:
			bare = append(bare, index)
		}
	}
	if len(named) == 1 && bulkHeadings[parse.HeadingKey(l.Header.Cell(named[0]).Text)] != URL {
		named = append(named, plain...)
	}
	for _, found := range [][]int{named, plain, bare} {
		if len(found) == 1 {
			return found[0], nil
		} else if len(found) > 1 {
			return 0, errTwoURLColumns.New(l.Column(URL, found[0]).Label(), l.Column(URL, found[1]).Label())
		}
	}
	return 0, MissingColumn{Err: ErrNoURLColumn.New(l.ListHeadings())}
}

// NameOf returns the most telling name by which a template finds just this column.
func (l *Layout) NameOf(index int) string {
	number := strconv.Itoa(index + 1)
	for _, name := range []string{l.Header.Cell(index).Text, sheet.ColumnName(index)} {
		isTypable := name != "" && len(name) <= files.PreviewLetters &&
			!strings.ContainsAny(name, "{}") && !strings.ContainsFunc(name, unicode.IsControl)
		if found, err := l.Find("", name); isTypable && err == nil && found == index {
			return strings.Clone(name)
		}
	}
	return number
}

// maxHeaded bounds the columns of one name that are examined.
const maxHeaded = 10

// Headed returns the free columns that are headed name, name_2 and so on.
func (l *Layout) Headed(name string) (columns []int) {
	for column, cell := range l.Header.Cells {
		rest, found := strings.CutPrefix(parse.HeadingKey(cell.Text), parse.HeadingKey(name))
		if found && (rest == "" || parse.Number(rest) > 1) && !l.Ignored[column] && len(columns) < maxHeaded {
			columns = append(columns, column)
		}
	}
	return columns
}
