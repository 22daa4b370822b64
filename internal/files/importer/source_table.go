package importer

import (
	"cmp"
	"iter"
	"slices"

	"duan/internal/files/layout"
	"duan/internal/lib/csvsafe"
	"duan/internal/lib/sheet"
)

// tableSource reads links from the rows of a table.
type tableSource struct {
	*source
	ignore []string
	// columns has what each column of the header means.
	columns []meaning
}

// arrange finds the first row that names both a destination and a code.
func (t *tableSource) arrange(table sheet.Table) (*layout.Layout, error) {
	rows, err := layout.Sample(table)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !t.readHeader(row) {
			continue
		}
		l := &layout.Layout{Header: row, Start: row.Number, Columns: make(map[layout.Field]int)}
		if err := l.Ignore(t.ignore); err != nil {
			return nil, err
		}
		for index, m := range t.columns {
			switch {
			case l.Ignored[index]:
				t.columns[index] = meaning{name: m.name}
			case m.restriction == stopsBefore:
				l.Used = append(l.Used, l.Column(fieldStart, index))
			case m.restriction != 0:
				l.Used = append(l.Used, l.Column(fieldRestriction, index))
			case m.field != "":
				if err := l.Assign(m.field, index); err != nil {
					return nil, err
				}
			}
		}
		t.product = productOf(row)
		return l, nil
	}
	return nil, layout.MissingColumn{Err: errUnknownTable.New()}
}

// The uses that are shown for a column with a start time, and for one with another restriction.
const (
	fieldStart       layout.Field = "startsAt"
	fieldRestriction layout.Field = "limit"
)

// readHeader sets the columns' meanings from a row, and reports whether it is a header.
func (t *tableSource) readHeader(row *sheet.Row) bool {
	t.columns = make([]meaning, len(row.Cells))
	for i, c := range row.Cells {
		t.columns[i] = t.meaningOf(c.Text)
		t.columns[i].name = cmp.Or(c.Text, sheet.ColumnName(i))
	}
	has := func(f layout.Field) bool {
		return slices.ContainsFunc(t.columns, func(m meaning) bool { return m.field == f })
	}
	// Beside a plain heading for the short link, "link" is the long one.
	if bare := layout.HeadingIndex(row, "link"); bare >= 0 && !has(layout.URL) {
		t.columns[bare].field = layout.URL
	}
	// "source" is a code in YOURLS's plugin, and elsewhere where clicks came from.
	if index := layout.HeadingIndex(row, "source"); index >= 0 && (has(fieldCode) || has(layout.ShortURL)) {
		t.columns[index].field = ""
	}
	return has(layout.URL) && slices.ContainsFunc([]layout.Field{fieldCode, fieldPath, layout.ShortURL, fieldCustomURL}, has)
}

// productOf knows a program's CSV by its headings.
func productOf(header *sheet.Row) product {
	hasAll := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return layout.HeadingIndex(header, name) < 0 })
	}
	switch {
	case hasAll("createdAt", "shortUrl", "longUrl", "tags", "visits"):
		return shlink
	case hasAll("Short link", "Destination URL"):
		return dub
	}
	return ""
}

func (t *tableSource) links(table sheet.Table, l *layout.Layout) iter.Seq2[*sourceLink, error] {
	return func(yield func(*sourceLink, error) bool) {
		for row, err := range table.Rows() {
			if err != nil {
				yield(nil, err)
				return
			}
			if row.Number <= l.Start || row.Width() == 0 {
				continue
			}
			e := t.sourceLink(row, l)
			e.err = cmp.Or(l.Overflow(table, row), e.err)
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (t *tableSource) sourceLink(row *sheet.Row, l *layout.Layout) *sourceLink {
	e := &sourceLink{row: row.Number, cells: make(map[layout.Field]sheet.Cell, len(l.Columns)), fromShlink: t.product == shlink}
	e.memory = row.Memory()
	restore := csvsafe.Unguard
	if _, own := l.Columns[fieldExactCase]; own {
		restore = csvsafe.RestoreStart
	}
	// A spreadsheet may have translated the word, so any but a no is a yes.
	if marked, _ := readFlag(l.Cell(row, fieldFormulasMarked).Text); marked {
		restore = csvsafe.Restore
	}
	for _, index := range l.Columns {
		e.cells[t.columns[index].field] = sheet.Cell{}
	}
	for index, cell := range row.Cells {
		if cell.URL() == "" {
			continue
		}
		if index >= len(t.columns) {
			t.ignored.Add(sheet.ColumnName(index))
			continue
		}
		cell.Text = restore(cell.Text)
		t.set(e, t.columns[index], cell)
	}
	return e
}
