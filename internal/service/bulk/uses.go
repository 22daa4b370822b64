package bulk

import (
	"slices"

	"duan/internal/lib/sheet"
)

// Use is what a user has chosen for one column, having seen a Preview.
type Use string

// The uses of a column.
const (
	// UseIgnore only copies the column. A template can still name it.
	UseIgnore  Use = "ignore"
	UseURL         = Use(fieldURL)
	UseID          = Use(fieldExternalID)
	UseAlias       = Use(fieldAlias)
	UseChannel     = Use(fieldChannel)
	UseTitle       = Use(fieldTitle)
	UseTags        = Use(fieldTags)
	UseExpires     = Use(fieldExpires)
	// UseEarlier is for an earlier run's links and errors, which may be filled anew.
	UseEarlier Use = "earlier"
)

// Uses lists them all.
var Uses = []Use{UseIgnore, UseURL, UseID, UseAlias, UseChannel, UseTitle, UseTags, UseExpires, UseEarlier}

// HasDestination reports whether options from Inspect say where the links go.
func (o *ShortenOptions) HasDestination() bool {
	return o.Template != "" || slices.Contains(o.Uses, UseURL)
}

// previewLayout finds the header without regard to the template or the columns'
// uses, so that choosing those does not move it.
func previewLayout(rows []*sheet.Row, o *ShortenOptions) *layout {
	l := &layout{header: new(sheet.Row), columns: make(map[field]int), ignored: make(map[int]bool)}
	for _, row := range rows {
		l.width = max(l.width, len(row.Cells))
	}
	if o.NoHeader {
		return l
	}
	search := newHeaderSearch(rows, nil, &ShortenOptions{Header: o.Header})
	hasURLs := len(search.before) < len(rows)
	if named, _ := search.byHeadings(); named != nil && hasURLs {
		l.header = named
	} else {
		l.header, l.doubt, _ = search.byContrast() // it fails only under a template
	}
	l.start = l.header.Number
	return l
}

// arrangeByUses lays a sheet out as the user has chosen. No heading has a say.
func (p *Plan) arrangeByUses(rows []*sheet.Row) (*layout, error) {
	o := &p.options
	l := previewLayout(rows, o)
	for index := range max(l.width, len(o.Uses)) {
		use := UseIgnore
		if index < len(o.Uses) {
			use = o.Uses[index]
		}
		if err := p.applyUse(l, index, use); err != nil {
			return nil, err
		}
	}
	if l.start == 0 {
		l.unheadedLinks = slices.DeleteFunc(p.shortURLColumns(rows), func(column int) bool {
			return column >= len(o.Uses) || o.Uses[column] != UseEarlier
		})
	}
	index, hasColumn := l.columns[fieldURL]
	switch {
	case hasColumn && p.template != nil:
		return nil, errColumnAndTemplate.New().In("template")
	case p.template != nil:
		if err := p.arrangeTemplate(l, rows); err != nil {
			return nil, err
		}
		return l, p.checkPlaces(l)
	case !hasColumn:
		return nil, errNoURLColumn.New(l.listHeadings())
	}
	l.dataColumn = index
	return l, nil
}

func (p *Plan) applyUse(l *layout, index int, use Use) error {
	switch {
	case !slices.Contains(Uses, use):
		return errUnknownUse.New(sheet.ColumnName(index), string(use))
	case use == UseIgnore:
		l.ignored[index] = true
	case use == UseEarlier:
	case use == UseChannel && len(p.options.Channels) > 0:
		return errChannelColumnAndChannels.New(sheet.ColumnName(index)).In("channels")
	case use == UseAlias && len(p.options.Channels) > 1:
		return errAliasWithChannels.New().In("channels")
	default:
		return l.assign(field(use), index)
	}
	return nil
}

// guessUses goes by the headings and the cells, and by any columns that the options name.
func (p *Plan) guessUses(l *layout, rows []*sheet.Row) ([]Use, error) {
	o := &p.options
	if err := l.ignore(o.Ignore); err != nil {
		return nil, err
	}
	uses := slices.Repeat([]Use{UseIgnore}, l.width)
	suggest := func(index int, use Use) {
		if index < len(uses) && !l.ignored[index] && (use == UseEarlier || !slices.Contains(uses, use)) {
			uses[index] = use
		}
	}
	for index, cell := range l.header.Cells {
		switch f := bulkField(cell.Text); {
		case f == fieldShortURL:
			suggest(index, UseEarlier)
		case f != "" && f != fieldURL && (f != fieldChannel || len(o.Channels) == 0):
			suggest(index, Use(f))
		}
	}
	if slices.Contains(uses, UseEarlier) {
		for _, index := range l.namesakes(errorHeading) {
			suggest(index, UseEarlier)
		}
	}
	if l.start == 0 {
		l.unheadedLinks = p.shortURLColumns(rows)
		for _, index := range l.unheadedLinks {
			suggest(index, UseEarlier)
			suggest(index+1, UseEarlier) // the errors follow the links
		}
	}
	if o.IDColumn != "" {
		index, err := l.find("--id-column", o.IDColumn)
		if err != nil {
			return nil, err
		}
		suggest(index, UseID)
	}
	if o.Column != "" {
		index, err := l.find("--column", o.Column)
		if err != nil {
			return nil, err
		}
		suggest(index, UseURL)
	} else if index, err := l.findURLs(rows); err == nil && o.Template == "" {
		suggest(index, UseURL)
	}
	return uses, nil
}
