package bulk

import (
	"iter"
	"slices"

	"duan/internal/lib/csvsafe"
	"duan/internal/lib/sheet"
)

// arrangeImport finds the first row that names both a destination and a code.
func arrangeImport(table sheet.Table) (*layout, error) {
	rows, err := sample(table)
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		fields := make([]field, len(row.Cells))
		for i, c := range row.Cells {
			fields[i] = importHeadings[headingKey(c.Text)]
		}
		// Beside a plain heading for the short link, "link" is the long one.
		if bare := headingIndex(row, "link"); bare >= 0 && !slices.Contains(fields, fieldURL) {
			fields[bare] = fieldURL
		}
		has := func(f field) bool { return slices.Contains(fields, f) }
		if !has(fieldURL) || !slices.ContainsFunc([]field{fieldCode, fieldPath, fieldShortURL, fieldCustomURL}, has) {
			continue
		}
		// "source" is a code in YOURLS's plugin, and elsewhere where clicks came from.
		if source := headingIndex(row, "source"); source >= 0 && (has(fieldCode) || has(fieldShortURL)) {
			fields[source] = ""
		}
		l := &layout{header: row, start: row.Number, columns: make(map[field]int)}
		for index, f := range fields {
			if f == "" {
				continue
			} else if err := l.assign(f, index); err != nil {
				return nil, err
			}
		}
		return l, nil
	}
	return nil, missingColumn{errUnknownTable.New()}
}

func tableEntries(table sheet.Table, l *layout) iter.Seq2[*entry, error] {
	return func(yield func(*entry, error) bool) {
		for row, err := range table.Rows() {
			if err != nil {
				yield(nil, err)
				return
			} else if row.Number <= l.start || row.Width() == 0 {
				continue
			}
			e := &entry{row: row.Number, cells: make(map[field]sheet.Cell, len(l.columns)), err: l.overflow(table, row)}
			for f, index := range l.columns {
				// duan and Dub both put an apostrophe before what looks like a formula.
				c := row.Cell(index)
				c.Text = csvsafe.Restore(c.Text)
				e.cells[f] = c
			}
			if !yield(e, nil) {
				return
			}
		}
	}
}
