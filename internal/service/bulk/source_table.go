package bulk

import (
	"cmp"
	"iter"
	"slices"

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
func (t *tableSource) arrange(table sheet.Table) (*layout, error) {
	rows, err := sample(table)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		if !t.readHeader(row) {
			continue
		}
		l := &layout{header: row, start: row.Number, columns: make(map[field]int)}
		if err := l.ignore(t.ignore); err != nil {
			return nil, err
		}
		for index, m := range t.columns {
			switch {
			case l.ignored[index]:
				t.columns[index] = meaning{name: m.name}
			case m.restriction == stopsBefore:
				l.used = append(l.used, l.column(fieldStart, index))
			case m.restriction != 0:
				l.used = append(l.used, l.column(fieldRestriction, index))
			case m.field != "":
				if err := l.assign(m.field, index); err != nil {
					return nil, err
				}
			}
		}
		t.product = productOf(row)
		return l, nil
	}
	return nil, missingColumn{errUnknownTable.New()}
}

// The uses that are shown for a column with a start time, and for one with another restriction.
const (
	fieldStart       field = "startsAt"
	fieldRestriction field = "limit"
)

// readHeader sets the columns' meanings from a row, and reports whether it is a header.
func (t *tableSource) readHeader(row *sheet.Row) bool {
	t.columns = make([]meaning, len(row.Cells))
	for i, c := range row.Cells {
		t.columns[i] = t.meaningOf(c.Text)
		t.columns[i].name = cmp.Or(c.Text, sheet.ColumnName(i))
	}
	has := func(f field) bool {
		return slices.ContainsFunc(t.columns, func(m meaning) bool { return m.field == f })
	}
	// Beside a plain heading for the short link, "link" is the long one.
	if bare := headingIndex(row, "link"); bare >= 0 && !has(fieldURL) {
		t.columns[bare].field = fieldURL
	}
	// "source" is a code in YOURLS's plugin, and elsewhere where clicks came from.
	if index := headingIndex(row, "source"); index >= 0 && (has(fieldCode) || has(fieldShortURL)) {
		t.columns[index].field = ""
	}
	return has(fieldURL) && slices.ContainsFunc([]field{fieldCode, fieldPath, fieldShortURL, fieldCustomURL}, has)
}

// productOf knows a program's CSV by its headings.
func productOf(header *sheet.Row) product {
	hasAll := func(names ...string) bool {
		return !slices.ContainsFunc(names, func(name string) bool { return headingIndex(header, name) < 0 })
	}
	switch {
	case hasAll("createdAt", "shortUrl", "longUrl", "tags", "visits"):
		return shlink
	case hasAll("Short link", "Destination URL"):
		return dub
	}
	return ""
}

func (t *tableSource) entries(table sheet.Table, l *layout) iter.Seq2[*entry, error] {
	return func(yield func(*entry, error) bool) {
		for row, err := range table.Rows() {
			if err != nil {
				yield(nil, err)
				return
			}
			if row.Number <= l.start || row.Width() == 0 {
				continue
			}
			e := t.entry(row, l)
			e.err = cmp.Or(l.overflow(table, row), e.err)
			if !yield(e, nil) {
				return
			}
		}
	}
}

func (t *tableSource) entry(row *sheet.Row, l *layout) *entry {
	e := &entry{row: row.Number, cells: make(map[field]sheet.Cell, len(l.columns)), fromShlink: t.product == shlink}
	e.memory = row.Memory()
	restore := csvsafe.Unguard
	if _, own := l.columns[fieldExactCase]; own {
		restore = csvsafe.RestoreStart
	}
	// A spreadsheet may have translated the word, so any but a no is a yes.
	if marked, _ := readFlag(l.cell(row, fieldFormulasMarked).Text); marked {
		restore = csvsafe.Restore
	}
	for _, index := range l.columns {
		e.cells[t.columns[index].field] = sheet.Cell{}
	}
	for index, cell := range row.Cells {
		if cell.URL() == "" {
			continue
		}
		if index >= len(t.columns) {
			t.ignored.add(sheet.ColumnName(index))
			continue
		}
		cell.Text = restore(cell.Text)
		t.set(e, t.columns[index], cell)
	}
	return e
}
