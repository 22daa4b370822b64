package shorten

import (
	"slices"

	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// The places that a link's own fields fill, unless a column has their name.
const (
	placeChannel  = "channel"
	placeCampaign = "campaign"
)

// noColumn stands in template.columns for such a place.
const noColumn = -1

func isLinkPlace(name string) bool {
	key := parse.HeadingKey(name)
	return key == placeChannel || key == placeCampaign
}

// linkValue returns what a link puts in one of those places.
func linkValue(name string, r *link.Request, campaign string) string {
	if parse.HeadingKey(name) == placeChannel {
		return r.Channel
	}
	return campaign
}

// headings returns the names by which the header can be found among the first rows.
func (t *template) headings(rows []*sheet.Row) []string {
	return slices.DeleteFunc(slices.Clone(t.names), func(name string) bool {
		inRow := func(row *sheet.Row) bool { return layout.HeadingIndex(row, name) >= 0 }
		return isLinkPlace(name) && !slices.ContainsFunc(rows, inRow)
	})
}

func (t *template) hasColumns() bool {
	return slices.ContainsFunc(t.columns, func(column int) bool { return column != noColumn })
}

// arrangeTemplate finds the column of each of the template's places.
func (p *Plan) arrangeTemplate(l *layout.Layout, rows []*sheet.Row) error {
	t := p.template
	t.columns, t.numeric = nil, nil
	data := slices.DeleteFunc(slices.Clone(rows), func(row *sheet.Row) bool { return row.Number <= l.Start })
	l.DataColumn = slices.IndexFunc(rows[len(rows)-1].Cells, func(c sheet.Cell) bool { return c.URL() != "" })
	for _, name := range t.names {
		index, err := l.Find("--template", name)
		if err != nil && isLinkPlace(name) {
			t.columns = append(t.columns, noColumn)
			t.numeric = append(t.numeric, false)
			continue
		}
		if err != nil {
			return layout.MissingColumn{Err: fault.Explain(err).In("template")}
		}
		if !t.hasColumns() {
			l.DataColumn = index
		}
		t.columns = append(t.columns, index)
		t.numeric = append(t.numeric, layout.UsualShape(data, index) == layout.ShapeNumber)
		l.Used = append(l.Used, l.Column("template", index))
	}
	return nil
}

// checkPlaces refuses a template with a place that nothing fills.
func (p *Plan) checkPlaces(l *layout.Layout) error {
	if p.template == nil {
		return nil
	}
	_, hasChannelColumn := l.Columns[layout.Channel]
	for i, name := range p.template.names {
		if p.template.columns[i] != noColumn {
			continue
		}
		if parse.HeadingKey(name) == placeChannel && !hasChannelColumn && len(p.options.Channels) == 0 {
			return layout.MissingColumn{Err: errTemplateWithoutChannel.New().In("template")}
		}
		if parse.HeadingKey(name) == placeCampaign && p.options.Campaign == "" {
			return layout.MissingColumn{Err: errTemplateWithoutCampaign.New().In("template")}
		}
	}
	return nil
}
