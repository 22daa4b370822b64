package sheet

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

const sampleRows = 200

// fit is how well a separator explains the start of a file.
type fit struct {
	separator byte
	// urls is set if it leaves web addresses at the start of cells.
	urls bool
	// headed is set if the row before the first address is as wide as most rows.
	headed bool
	// width is the most usual number of cells, and even the share of rows with it.
	width int
	even  float64
	// bare is set if every row could just as well be one URL.
	bare bool
	// tooWide is the error of a row that has too many cells.
	tooWide error
}

func (t *textTable) try(separator byte) fit {
	f := fit{separator: separator, bare: true}
	var rows []*Row
	memory := 0
	for row, err := range (splitter{separator, t.charset.paired}).rows(t.body()) {
		if errTooManyColumns.Is(err) {
			f.tooWide = err
		}
		if err != nil || len(rows) == sampleRows || memory > SampleBytes {
			break
		}
		for i := range row.Cells {
			row.Cells[i].Text = trim(row.Cells[i].Text)
		}
		if row.Width() > 0 {
			rows = append(rows, row)
			memory += row.Memory()
		}
	}
	first := slices.IndexFunc(rows, (*Row).HasURL)
	if f.urls = first >= 0; !f.urls {
		first = slices.IndexFunc(rows, func(r *Row) bool { return MayBeURL(r.Cells[0].Text) })
	}
	data, widths := rows[max(first, 0):], make(map[int]int)
	for _, row := range data {
		n := len(row.Cells)
		if widths[n]++; widths[n] > widths[f.width] || widths[n] == widths[f.width] && n > f.width {
			f.width = n
		}
		f.bare = f.bare && first >= 0 && (n == 1 || MayBeURL(trim(row.raw)) && separator != '\t' && !strings.Contains(row.raw, string(separator)+" "))
	}
	f.even = float64(widths[f.width]) / float64(max(len(data), 1))
	f.headed = slices.ContainsFunc(rows[:max(first, 0)], func(r *Row) bool {
		// A title can hold a comma too, but a lone heading after it is the header.
		return len(r.Cells) > 1 && len(r.Cells) >= f.width && len(rows[first-1].Cells) > 1
	})
	return f
}

func rank(b bool) int {
	if b {
		return 1
	}
	return 0
}

// findSeparator returns 0 for a file of one column. URLs hold commas and
// semicolons of their own, so those alone do not make a table.
func (t *textTable) findSeparator(preferCells bool) (byte, error) {
	fits := []fit{t.try('\t'), t.try(','), t.try(';'), t.try('|')}
	var tooWide error
	for _, f := range fits {
		tooWide = cmp.Or(tooWide, f.tooWide)
	}
	fits = slices.DeleteFunc(fits, func(f fit) bool { return f.width < 2 && !f.headed })
	if len(fits) == 0 {
		return 0, tooWide
	}
	best := slices.MaxFunc(fits, func(a, b fit) int {
		return cmp.Or(rank(a.urls)-rank(b.urls), rank(a.headed)-rank(b.headed), cmp.Compare(a.even, b.even),
			rank(a.separator == '\t')-rank(b.separator == '\t'), a.width-b.width)
	})
	switch {
	case best.headed || !best.bare || preferCells && best.even == 1:
		return best.separator, nil
	case best.even < 1 || !t.namedCSV():
		return 0, nil
	}
	return 0, errAmbiguousSeparator.New(string(rune(best.separator)))
}

func (t *textTable) namedCSV() bool { return strings.EqualFold(filepath.Ext(t.file.Name), ".csv") }

var separatorNames = map[string]byte{"none": 0, "tab": '\t', `\t`: '\t', "comma": ',', "semicolon": ';', "pipe": '|', "space": ' '}

func readSeparator(name string) (byte, error) {
	if separator, known := separatorNames[name]; known {
		return separator, nil
	} else if len(name) != 1 || strings.ContainsAny(name, "\"\r\n") {
		return 0, errBadSeparator.New()
	}
	return name[0], nil
}
