package shorten

import (
	"slices"

	"duan/internal/files/layout"
	"duan/internal/lib/sheet"
)

// Use is what a user has chosen for one column, having seen a Preview.
type Use string

// The uses of a column.
const (
	// UseIgnore only copies the column. A template can still name it.
	UseIgnore  Use = "ignore"
	UseURL         = Use(layout.URL)
	UseID          = Use(layout.ExternalID)
	UseAlias       = Use(layout.Alias)
	UseChannel     = Use(layout.Channel)
	UseTitle       = Use(layout.Title)
	UseTags        = Use(layout.Tags)
	UseExpires     = Use(layout.Expires)
	// UseEarlier is for an earlier run's links and errors, which may be filled anew.
	UseEarlier Use = "earlier"
)

// Uses lists them all.
var Uses = []Use{UseIgnore, UseURL, UseID, UseAlias, UseChannel, UseTitle, UseTags, UseExpires, UseEarlier}

// HasDestination reports whether options from Inspect say where the links go.
func (o *Options) HasDestination() bool {
	return o.Template != "" || slices.Contains(o.Uses, UseURL)
}

// previewLayout finds the header without regard to the template or the columns'
// uses, so that choosing those does not move it.
func previewLayout(rows []*sheet.Row, o *Options) *layout.Layout {
	l := &layout.Layout{Header: new(sheet.Row), Columns: make(map[layout.Field]int), Ignored: make(map[int]bool)}
	for _, row := range rows {
		l.Width = max(l.Width, len(row.Cells))
	}
	if o.NoHeader {
		return l
	}
	search := layout.NewHeaderSearch(rows, nil, &layout.HeaderHints{Header: o.Header})
	hasURLs := len(search.Before) < len(rows)
	if named, _ := search.ByHeadings(); named != nil && hasURLs {
		l.Header = named
	} else {
		l.Header, l.Doubt, _ = search.ByContrast() // it fails only under a template
	}
	l.Start = l.Header.Number
	return l
}

// arrangeByUses lays a sheet out as the user has chosen. No heading has a say.
func (p *Plan) arrangeByUses(rows []*sheet.Row) (*layout.Layout, error) {
	o := &p.options
	l := previewLayout(rows, o)
	for index := range max(l.Width, len(o.Uses)) {
		use := UseIgnore
		if index < len(o.Uses) {
			use = o.Uses[index]
		}
		if err := p.applyUse(l, index, use); err != nil {
			return nil, err
		}
	}
	if l.Start == 0 {
		l.UnheadedLinks = slices.DeleteFunc(p.shortURLColumns(rows), func(column int) bool {
			return column >= len(o.Uses) || o.Uses[column] != UseEarlier
		})
	}
	index, hasColumn := l.Columns[layout.URL]
	switch {
	case hasColumn && p.template != nil:
		return nil, errColumnAndTemplate.New().In("template")
	case p.template != nil:
		if err := p.arrangeTemplate(l, rows); err != nil {
			return nil, err
		}
		return l, p.checkPlaces(l)
	case !hasColumn:
		return nil, layout.ErrNoURLColumn.New(l.ListHeadings())
	}
	l.DataColumn = index
	return l, nil
}

func (p *Plan) applyUse(l *layout.Layout, index int, use Use) error {
	switch {
	case !slices.Contains(Uses, use):
		return errUnknownUse.New(sheet.ColumnName(index), string(use))
	case use == UseIgnore:
		l.Ignored[index] = true
	case use == UseEarlier:
	case use == UseChannel && len(p.options.Channels) > 0:
		return errChannelColumnAndChannels.New(sheet.ColumnName(index)).In("channels")
	case use == UseAlias && len(p.options.Channels) > 1:
		return errAliasWithChannels.New().In("channels")
	default:
		return l.Assign(layout.Field(use), index)
	}
	return nil
}

// guessUses goes by the headings and the cells, and by any columns that the options name.
func (p *Plan) guessUses(l *layout.Layout, rows []*sheet.Row) ([]Use, error) {
	o := &p.options
	if err := l.Ignore(o.Ignore); err != nil {
		return nil, err
	}
	uses := slices.Repeat([]Use{UseIgnore}, l.Width)
	suggest := func(index int, use Use) {
		if index < len(uses) && !l.Ignored[index] && (use == UseEarlier || !slices.Contains(uses, use)) {
			uses[index] = use
		}
	}
	for index, cell := range l.Header.Cells {
		switch f := layout.FieldOf(cell.Text); {
		case f == layout.ShortURL:
			suggest(index, UseEarlier)
		case f != "" && f != layout.URL && (f != layout.Channel || len(o.Channels) == 0):
			suggest(index, Use(f))
		}
	}
	if slices.Contains(uses, UseEarlier) {
		for _, index := range l.Headed(errorHeading) {
			suggest(index, UseEarlier)
		}
	}
	if l.Start == 0 {
		l.UnheadedLinks = p.shortURLColumns(rows)
		for _, index := range l.UnheadedLinks {
			suggest(index, UseEarlier)
			suggest(index+1, UseEarlier) // the errors follow the links
		}
	}
	if o.IDColumn != "" {
		index, err := l.Find("--id-column", o.IDColumn)
		if err != nil {
			return nil, err
		}
		suggest(index, UseID)
	}
	if o.Column != "" {
		index, err := l.Find("--column", o.Column)
		if err != nil {
			return nil, err
		}
		suggest(index, UseURL)
	} else if index, err := l.FindURLs(rows); err == nil && o.Template == "" {
		suggest(index, UseURL)
	}
	return uses, nil
}
