package shorten

import (
	"slices"

	"duan/internal/files"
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
	// UseKeep puts the cell in the link's metadata.
	UseKeep Use = "keep"
	// UseEarlier is for an earlier run's links and errors, which may be filled anew.
	UseEarlier Use = "earlier"
)

// Uses lists them all.
var Uses = []Use{UseIgnore, UseURL, UseID, UseKeep, UseAlias, UseChannel, UseTitle, UseTags, UseExpires, UseEarlier}

// HasDestination reports whether options from Inspect say where the links go.
func (o *Options) HasDestination() bool {
	return o.Template != "" || slices.Contains(o.Uses, UseURL)
}

// choice gives a column a use.
type choice struct {
	column int
	use    Use
}

// arranger decides what each column of a sheet is for. The choices are the options' Uses if
// there are any, and otherwise come from the flags and the headings.
type arranger struct {
	options *Options
	// template is nil if the destinations are in a column.
	template *template
	service  *service
	// guessesID is set where the column of ids is guessed if none is named.
	guessesID bool
	// kept is the columns that arrange has chosen for metadata.
	kept []int
}

func (a *arranger) arrange(table sheet.Table) (*layout.Layout, error) {
	rows, err := sampleOf(table)
	if err != nil {
		return nil, err
	}
	l, err := a.findHeader(rows)
	if err != nil {
		return nil, err
	}
	a.kept = nil
	choices := a.chosen(l)
	if a.options.Uses == nil {
		if choices, err = a.guess(l, rows); err != nil {
			return nil, err
		}
	}
	for _, c := range choices {
		if err := a.apply(l, c); err != nil {
			return nil, err
		}
	}
	a.findUnheadedLinks(l, rows)
	return l, a.placeDestinations(l, rows)
}

// sampleOf returns a sheet's first rows, and refuses a sheet that has none.
func sampleOf(table sheet.Table) ([]*sheet.Row, error) {
	rows, err := layout.Sample(table)
	if err == nil && len(rows) == 0 {
		return nil, layout.MissingColumn{Err: files.ErrFileEmpty.New()}
	}
	return rows, err
}

// previewLayout has the header that a preview shows.
func previewLayout(rows []*sheet.Row, o *Options) *layout.Layout {
	header, doubt := layout.GuessHeader(rows, *o.headerHints())
	return layout.New(rows, header, doubt)
}

func (a *arranger) findHeader(rows []*sheet.Row) (*layout.Layout, error) {
	o := a.options
	if o.Uses != nil {
		return previewLayout(rows, o), nil
	}
	names := slices.Concat([]string{o.Column, o.IDColumn}, o.Ignore, o.Keep)
	if a.template != nil {
		names = append(names, a.template.headings(rows)...)
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
	header, doubt, err := layout.FindHeader(rows, names, o.headerHints())
	if err != nil {
		return nil, err
	}
	return layout.New(rows, header, doubt), nil
}

// chosen returns the options' Uses. Further columns are ignored.
func (a *arranger) chosen(l *layout.Layout) []choice {
	choices := make([]choice, max(l.Width, len(a.options.Uses)))
	for column := range choices {
		choices[column] = choice{column, UseIgnore}
	}
	for column, use := range a.options.Uses {
		choices[column].use = use
	}
	return choices
}

// guess goes by the columns that the options name, and by the headings and the cells.
func (a *arranger) guess(l *layout.Layout, rows []*sheet.Row) ([]choice, error) {
	others, err := a.guessOthers(l, rows)
	if err != nil || a.options.Template != "" {
		return others, err
	}
	column, err := a.findDestinations(l, rows)
	return append([]choice{{column, UseURL}}, others...), err
}

func (a *arranger) findDestinations(l *layout.Layout, rows []*sheet.Row) (int, error) {
	if a.options.Column == "" {
		return l.FindURLs(rows)
	}
	column, err := l.Find("--column", a.options.Column)
	if err == nil && l.Ignored[column] {
		return 0, errColumnIgnored.New()
	}
	return column, err
}

// guessOthers guesses every use but UseURL.
func (a *arranger) guessOthers(l *layout.Layout, rows []*sheet.Row) (choices []choice, err error) {
	o := a.options
	if err := l.Ignore(o.Ignore); err != nil {
		return nil, err
	}
	if o.IDColumn != "" {
		column, err := l.Find("--id-column", o.IDColumn)
		if err != nil {
			return nil, err
		}
		choices = append(choices, choice{column, UseID})
	} else if column := l.GuessIDs(); a.guessesID && column >= 0 {
		choices = append(choices, choice{column, UseID})
	}
	for _, name := range o.Keep {
		column, err := l.Find("--keep", name)
		if err != nil {
			return nil, err
		}
		if column >= l.Width {
			return nil, errKeptColumnEmpty.New(name)
		}
		choices = append(choices, choice{column, UseKeep})
	}
	a.findUnheadedLinks(l, rows)
	var earlier []int
	for _, column := range l.UnheadedLinks {
		earlier = append(earlier, column, column+1) // the errors follow the links
	}
	for column, cell := range l.Header.Cells {
		switch field := layout.FieldOf(cell.Text); {
		case l.Ignored[column], field == "", field == layout.URL:
		case field == layout.Channel && len(o.Channels) > 0:
		case field == layout.ShortURL:
			earlier = append(earlier, column)
		default:
			choices = append(choices, choice{column, Use(field)})
		}
	}
	if len(earlier) > 0 {
		earlier = append(earlier, l.Headed(errorHeading)...)
	}
	for _, column := range earlier {
		choices = append(choices, choice{column, UseEarlier})
	}
	return choices, nil
}

func (a *arranger) apply(l *layout.Layout, c choice) error {
	switch {
	case !slices.Contains(Uses, c.use):
		return errUnknownUse.New(sheet.ColumnName(c.column), string(c.use))
	case c.use == UseIgnore:
		l.Ignored[c.column] = true
	case c.use == UseEarlier:
	case c.use == UseKeep:
		a.kept = append(a.kept, c.column)
		l.Used = append(l.Used, l.Column(layout.Field(UseKeep), c.column))
	case c.use == UseChannel && len(a.options.Channels) > 0:
		return errChannelColumnAndChannels.New(sheet.ColumnName(c.column)).In("channels")
	case c.use == UseAlias && len(a.options.Channels) > 1:
		return errAliasWithChannels.New().In("channels")
	default:
		return l.Assign(layout.Field(c.use), c.column)
	}
	return nil
}

// findUnheadedLinks finds an earlier run's links in a sheet that has no header. They are in
// the columns, after the first, that hold this service's links and nothing else.
func (a *arranger) findUnheadedLinks(l *layout.Layout, rows []*sheet.Row) {
	l.UnheadedLinks = nil
	for column := 1; l.Start == 0 && column < l.Width; column++ {
		isFilled := func(row *sheet.Row) bool { return row.Cell(column).Text != "" }
		isForeign := func(row *sheet.Row) bool { return isFilled(row) && !a.service.isShortURL(row.Cell(column).Text) }
		if !l.Ignored[column] && slices.ContainsFunc(rows, isFilled) && !slices.ContainsFunc(rows, isForeign) {
			l.UnheadedLinks = append(l.UnheadedLinks, column)
		}
	}
}

// placeDestinations checks that the destinations come from either a column or the template.
func (a *arranger) placeDestinations(l *layout.Layout, rows []*sheet.Row) error {
	column, hasColumn := l.Columns[layout.URL]
	switch {
	case hasColumn && a.template != nil:
		return errColumnAndTemplate.New().In("template")
	case hasColumn:
		l.DataColumn = column
		return nil
	case a.template == nil:
		return layout.ErrNoURLColumn.New(l.ListHeadings())
	}
	if err := a.template.findColumns(l, rows); err != nil {
		return err
	}
	return a.template.checkPlaces(l, a.options)
}

// suggest is guess for a preview. It gives each column one use and each field one column, and
// leaves the destinations to the user if it cannot find them.
func (a *arranger) suggest(l *layout.Layout, rows []*sheet.Row) ([]Use, error) {
	choices, err := a.guessOthers(l, rows)
	if err != nil {
		return nil, err
	}
	column, err := a.findDestinations(l, rows)
	if err != nil && a.options.Column != "" {
		return nil, err
	}
	if err == nil && a.options.Template == "" {
		choices = append([]choice{{column, UseURL}}, choices...)
	}
	uses := slices.Repeat([]Use{UseIgnore}, l.Width)
	for _, c := range choices {
		isFree := c.column < len(uses) && uses[c.column] == UseIgnore && !l.Ignored[c.column]
		if isFree && (c.use == UseEarlier || !slices.Contains(uses, c.use)) {
			uses[c.column] = c.use
		}
	}
	return uses, nil
}
