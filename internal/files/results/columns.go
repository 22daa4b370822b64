package results

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
)

// clickColumns are those that each column of links gets.
var clickColumns = []sheet.Addition{
	{Heading: "clicks", Kind: sheet.Count},
	{Heading: "first_click", Kind: sheet.Time},
	{Heading: "last_click", Kind: sheet.Time},
}

// maxLinkColumns leaves room for two runs of bulk with the most channels.
const maxLinkColumns = 50

// arrange finds the header, the columns of links, and where their clicks go.
func (c *Sheet) arrange(table sheet.Table) (*layout.Layout, error) {
	rows, err := layout.Sample(table)
	if err != nil {
		return nil, err
	}
	if len(rows) == 0 {
		return nil, layout.MissingColumn{Err: files.ErrFileEmpty.New()}
	}
	o := &c.options
	header, doubt, err := layout.FindHeader(rows, o.Columns, &layout.HeaderHints{Header: o.Header, NoHeader: o.NoHeader})
	if err != nil {
		return nil, err
	}
	l := layout.New(rows, header, doubt)
	rows = slices.DeleteFunc(rows, func(row *sheet.Row) bool { return row.Number <= l.Start })
	c.Notes = nil // they may be of another sheet
	if c.links, err = c.findLinks(l, rows); err != nil {
		return nil, err
	}
	if len(c.links) > maxLinkColumns {
		return nil, errTooManyLinkColumns.New(maxLinkColumns)
	}
	for _, column := range c.links {
		l.Used = append(l.Used, l.Column(layout.ShortURL, column))
	}
	c.additions = sheet.Additions{HeaderRow: l.Start, DataColumn: c.links[0], Selective: o.Only != ""}
	if l.Start == 0 {
		c.placeByCells(rows, table.Loose())
	} else {
		c.placeByHeadings(l)
	}
	return l, nil
}

// findLinks returns the columns of short links, from left to right.
func (c *Sheet) findLinks(l *layout.Layout, rows []*sheet.Row) (columns []int, err error) {
	for _, name := range c.options.Columns {
		column, err := l.Find("--column", name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	if len(columns) > 0 {
		slices.Sort(columns)
		return slices.Compact(columns), nil
	}
	for column := range l.Width {
		filled, ours := c.countLinks(rows, column)
		heading := l.Header.Cell(column).Text
		isHeaded := layout.FieldOf(heading) == layout.ShortURL
		if 2*ours > filled || isHeaded && (ours > 0 || filled == 0) {
			columns = append(columns, column)
		} else if isHeaded || ours > 0 {
			c.Note(noteColumnNotCounted.New(l.Column(layout.ShortURL, column).Label()))
		}
	}
	if len(columns) == 0 {
		return nil, layout.MissingColumn{Err: errNoLinkColumn.New(c.site.URL(""))}
	}
	return columns, nil
}

func (c *Sheet) countLinks(rows []*sheet.Row, column int) (filled, ours int) {
	for _, row := range rows {
		cell := row.Cell(column)
		if cell.URL() != "" {
			filled++
		}
		if _, isOurs := c.refIn(cell); isOurs {
			ours++
		}
	}
	return filled, ours
}

var shortURLHeading = regexp.MustCompile(`(?i)^short[\s_-]*url[\s_-]*(.*)$`)

// suffixOf returns what tells one column's clicks from another's, as "_sms" does.
func (c *Sheet) suffixOf(l *layout.Layout, column int) string {
	name := l.Header.Cell(column).Text
	if match := shortURLHeading.FindStringSubmatch(name); match != nil {
		name = match[1]
	} else if len(c.links) == 1 {
		name = ""
	} else {
		name = cmp.Or(name, sheet.ColumnName(column))
	}
	if name == "" {
		return ""
	}
	return fmt.Sprintf("_%.100s", name)
}

// placeByHeadings fills anew the columns of an earlier run, which are known by having
// all three headings. One or two of them are the user's own, so the new ones get a number.
func (c *Sheet) placeByHeadings(l *layout.Layout) {
	var usual, taken []string
	for _, column := range c.links {
		usual = append(usual, parse.HeadingKey(c.suffixOf(l, column)))
	}
	for _, column := range c.links {
		own := c.suffixOf(l, column)
		for n := 1; ; n++ {
			suffix := own
			if n > 1 {
				suffix = fmt.Sprintf("%s_%d", own, n)
			}
			key := parse.HeadingKey(suffix)
			if slices.Contains(taken, key) || n > 1 && slices.Contains(usual, key) {
				continue
			}
			if c.placeUnder(l, suffix) {
				taken = append(taken, key)
				break
			}
		}
	}
}

// placeUnder adds the three columns with a suffix, unless the header has only some of them.
func (c *Sheet) placeUnder(l *layout.Layout, suffix string) (placed bool) {
	columns := slices.Clone(clickColumns)
	var found []string
	for i := range columns {
		columns[i].Heading += suffix
		columns[i].At = sheet.Appended
		if at := layout.HeadingIndex(l.Header, columns[i].Heading); at >= 0 {
			columns[i].At = at
			columns[i].Heading = l.Header.Cell(at).Text
			found = append(found, sheet.ColumnName(at))
		}
	}
	switch len(found) {
	case 0:
	case len(columns):
		c.Note(noteClicksRefreshed.New(strings.Join(found, ", ")))
	default:
		return false
	}
	c.additions.Columns = append(c.additions.Columns, columns...)
	return true
}

// placeByCells is for a sheet with no header, whose last columns may be an earlier run's.
func (c *Sheet) placeByCells(rows []*sheet.Row, isText bool) {
	c.additions.Columns = slices.Repeat(clickColumns, len(c.links))
	count := len(c.additions.Columns)
	width := 0
	for _, row := range rows {
		width = max(width, len(row.Cells))
	}
	start := width - count
	if !isText && !c.holdsClicks(rows, start) {
		start += 2 // a workbook has no cells for the times of unclicked links
	}
	isEarlier := c.holdsClicks(rows, start)
	var names []string
	for i := range c.additions.Columns {
		c.additions.Columns[i].At = sheet.Appended
		if isEarlier {
			c.additions.Columns[i].At = start + i
			names = append(names, sheet.ColumnName(start+i))
		}
	}
	if isEarlier {
		c.Note(noteClicksRefreshed.New(strings.Join(names, ", ")))
	}
}

// holdsClicks reports whether the columns from start on are just as a run writes them.
func (c *Sheet) holdsClicks(rows []*sheet.Row, start int) bool {
	if start <= slices.Max(c.links) {
		return false
	}
	hasCount := false
	for _, row := range rows {
		for i := range c.links {
			at := start + i*len(clickColumns)
			count, first, last := row.Cell(at).Text, row.Cell(at+1).Text, row.Cell(at+2).Text
			isClicked := parse.Number(count) > 0 && strings.Contains(first, ":") && strings.Contains(last, ":")
			isUnclicked := (count == "" || count == "0") && first == "" && last == ""
			if !isClicked && !isUnclicked {
				return false
			}
			hasCount = hasCount || count != ""
		}
	}
	return hasCount
}
