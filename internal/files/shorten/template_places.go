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

// findColumns finds the column of each of the template's places.
func (t *template) findColumns(l *layout.Layout, rows []*sheet.Row) error {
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
		t.numeric = append(t.numeric, layout.IsNumeric(data, index))
		l.Used = append(l.Used, l.Column("template", index))
	}
	return nil
}

// checkPlaces refuses a template with a place that nothing fills.
func (t *template) checkPlaces(l *layout.Layout, o *Options) error {
	_, hasChannelColumn := l.Columns[layout.Channel]
	for i, name := range t.names {
		if t.columns[i] != noColumn {
			continue
		}
		if parse.HeadingKey(name) == placeChannel && !hasChannelColumn && len(o.Channels) == 0 {
			return layout.MissingColumn{Err: errTemplateWithoutChannel.New().In("template")}
		}
		if parse.HeadingKey(name) == placeCampaign && o.Campaign == "" {
			return layout.MissingColumn{Err: errTemplateWithoutCampaign.New().In("template")}
		}
	}
	return nil
}
