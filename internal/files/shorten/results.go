package shorten

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// A sheet may be the result of an earlier run, mended and brought back. The
// columns that duan wrote are then filled anew. A heading does not prove that, so
// they are told from a user's own by what they hold.

const errorHeading = "error"

// probes is how many of a column's links are looked up, to see whose they are.
const probes = 20

// results are the columns that a run fills. Each is a column of the sheet, or
// sheet.Appended.
type results struct {
	// links has one for each channel.
	links  []int
	errors int
}

func (r *results) has(column int) bool { return column == r.errors || slices.Contains(r.links, column) }

// withoutResults returns a row as it was before the first run.
func (r *results) withoutResults(row *sheet.Row) *sheet.Row {
	if slices.Max(r.links) == sheet.Appended {
		return row
	}
	plain := &sheet.Row{Number: row.Number}
	for column, cell := range row.Cells {
		if !r.has(column) {
			plain.Cells = append(plain.Cells, cell)
		}
	}
	return plain
}

func (p *Plan) linkHeadings() []string {
	if len(p.options.Channels) < 2 {
		return []string{"short_url"}
	}
	var names []string
	for _, channel := range p.options.Channels {
		names = append(names, "short_url_"+channel)
	}
	return names
}

// additions names the appended columns so that none repeats a heading.
func (p *Plan) additions(failures bool) sheet.Additions {
	a := sheet.Additions{HeaderRow: p.layout.Header.Number, DataColumn: p.layout.DataColumn}
	add := func(name string, at int) {
		heading := name
		for n := 2; layout.HeadingIndex(p.layout.Header, heading) >= 0; n++ {
			heading = fmt.Sprintf("%s_%d", name, n)
		}
		if at != sheet.Appended {
			heading = p.layout.Header.Cell(at).Text
		}
		a.Columns = append(a.Columns, sheet.Addition{Heading: heading, At: at})
	}
	for i, name := range p.linkHeadings() {
		add(name, p.results.links[i])
	}
	if failures || p.results.errors != sheet.Appended {
		add(errorHeading, p.results.errors)
	}
	return a
}

func (p *Plan) isShortURL(text string) bool {
	if !sheet.IsURL(text) {
		return false
	}
	clean, err := link.CleanURL(text, parse.WebSchemes)
	_, ours := p.site.Parse(clean)
	return err == nil && ours
}

// shortURLColumns returns the columns, after the first, in which some rows hold
// this service's links and nothing else.
func (p *Plan) shortURLColumns(rows []*sheet.Row) (columns []int) {
	onlyOurs := make(map[int]bool)
	for _, row := range rows {
		for column, cell := range row.Cells {
			if soFar, seen := onlyOurs[column]; cell.Text != "" && (soFar || !seen) {
				onlyOurs[column] = p.isShortURL(cell.Text)
			}
		}
	}
	for column, ours := range onlyOurs {
		if ours && column > 0 {
			columns = append(columns, column)
		}
	}
	slices.Sort(columns)
	return columns
}

// linkColumn is a column that may hold an earlier run's links for one channel.
type linkColumn struct {
	column, channel int
	// foreign is set once a cell holds anything but this service's link.
	foreign bool
	samples []linkSample
}

type linkSample struct {
	shortURL string
	request  link.Request
}

// findResults decides which columns the run fills.
func (p *Plan) findResults(ctx context.Context) error {
	headings := p.linkHeadings()
	p.results = results{links: slices.Repeat([]int{sheet.Appended}, len(headings)), errors: sheet.Appended}
	var candidates []*linkColumn
	for channel, heading := range headings {
		columns := p.layout.Headed(heading)
		if len(p.layout.UnheadedLinks) == len(headings) {
			columns = p.layout.UnheadedLinks[channel : channel+1]
		}
		for _, column := range columns {
			candidates = append(candidates, &linkColumn{column: column, channel: channel})
		}
	}
	if len(candidates) == 0 {
		return nil
	}
	if err := p.eachDataRow(ctx, func(row *sheet.Row) { p.examine(row, candidates) }); err != nil {
		return err
	}
	for _, c := range candidates {
		if p.results.links[c.channel] != sheet.Appended {
			continue
		}
		isEarlier, err := p.holdsEarlierLinks(ctx, c)
		if err != nil {
			return err
		}
		if isEarlier {
			p.results.links[c.channel] = c.column
			p.Note(noteColumnRefilled.New(sheet.ColumnName(c.column)))
		} else {
			p.Note(noteColumnKept.New(p.layout.Header.Cell(c.column).Text))
		}
	}
	return p.findErrorColumn(ctx)
}

func (p *Plan) examine(row *sheet.Row, candidates []*linkColumn) {
	for _, c := range candidates {
		text := row.Cell(c.column).Text
		if text == "" || c.foreign {
			continue
		}
		c.foreign = !p.isShortURL(text)
		if c.foreign || len(c.samples) == probes {
			continue
		}
		if requests, err := p.requests(row); err == nil {
			// Only what says whose link it is, so that the row itself is not held.
			r := requests[c.channel]
			request := link.Request{LongURL: strings.Clone(r.LongURL), Channel: strings.Clone(r.Channel), Domain: r.Domain}
			c.samples = append(c.samples, linkSample{strings.Clone(text), request})
		}
	}
}

// holdsEarlierLinks is false for links that were made from another column,
// template or channel. If the user may not read links, the heading must do.
func (p *Plan) holdsEarlierLinks(ctx context.Context, c *linkColumn) (bool, error) {
	if c.foreign {
		return false, nil
	}
	others := 0
	for _, sample := range c.samples {
		view, err := p.lookUp(ctx, sample.shortURL)
		if err != nil {
			return false, err
		}
		if view == nil {
			continue
		}
		if p.answers(view, &sample.request) {
			if p.ofOtherCampaign(view) {
				p.Note(noteColumnRenewed.New(sheet.ColumnName(c.column), view.Campaign))
			}
			return true, nil
		}
		others++
	}
	return others == 0, nil
}

// findErrorColumn knows duan's by its being empty wherever a row has all its links.
func (p *Plan) findErrorColumn(ctx context.Context) error {
	links := slices.DeleteFunc(slices.Clone(p.results.links), func(column int) bool { return column == sheet.Appended })
	if len(links) == 0 {
		return nil
	}
	candidates := p.layout.Headed(errorHeading)
	next := slices.Max(links) + 1
	if p.layout.Header.Number == 0 && next < p.layout.Width && !p.layout.Ignored[next] {
		candidates = []int{next}
	}
	candidates = slices.DeleteFunc(candidates, func(column int) bool { return column < slices.Min(links) })
	if len(candidates) == 0 {
		return nil
	}
	err := p.eachDataRow(ctx, func(row *sheet.Row) {
		if !slices.ContainsFunc(links, func(column int) bool { return row.Cell(column).Text == "" }) {
			candidates = slices.DeleteFunc(candidates, func(column int) bool { return row.Cell(column).Text != "" })
		}
	})
	if len(candidates) > 0 {
		p.results.errors = candidates[0]
	}
	return err
}
