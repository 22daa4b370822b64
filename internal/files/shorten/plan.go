// Package shorten gives each row of a sheet its short links, and writes the sheet back with them.
package shorten

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Options say how a sheet becomes links.
type Options struct {
	Column   string   `help:"The column of URLs, by heading, letter or number."`
	Template string   `placeholder:"URL" help:"Build each URL from columns, such as 'https://shop.example.com/o?id={order}'. {channel} and {campaign} are filled in too. With no column in it, each row gets a link of its own."`
	Ignore   []string `placeholder:"COLUMN" help:"Columns to copy and not interpret, by heading, letter or number."`
	Header   bool     `xor:"header" help:"The first row is a header."`
	NoHeader bool     `xor:"header" help:"The first row is data."`
	Channels []string `placeholder:"NAME" help:"Make one link for each of these channels."`
	Distinct bool     `help:"Give identical rows a link each."`
	Campaign string   `placeholder:"NAME" help:"The campaign that the links belong to. Rows get the same links each time the file is run, and new ones under a new name."`
	IDColumn string   `name:"id-column" placeholder:"COLUMN" help:"The column of your own ids, such as customers' numbers, by heading, letter or number. Each link carries its row's."`

	Domain    string   `placeholder:"HOST" help:"A short domain other than the default."`
	Tags      []string `aliases:"tag" placeholder:"TAG" help:"Tags for every link."`
	Expires   string   `aliases:"expires-at" placeholder:"WHEN" help:"When links stop if their row does not say: a length such as 7d, or a date."`
	MaxVisits int64    `placeholder:"N" help:"How many people get through each link. Implies --distinct."`
	Secret    bool     `help:"Use random codes of 16 characters. Implies --distinct."`

	// Uses says what each column is for, in place of Column, IDColumn, Ignore and the headings. See Inspect.
	Uses []Use `kong:"-"`

	sheet.Options     `group:"Reading the file"`
	parse.DateOptions `group:"Reading the file"`
}

// bareTemplate reports whether every row is to get a link to the same URL.
func (o *Options) bareTemplate() bool {
	return o.Template != "" && !strings.Contains(o.Template, "{")
}

func (o *Options) headerHints() *layout.HeaderHints {
	return &layout.HeaderHints{Header: o.Header, NoHeader: o.NoHeader, Template: o.Template != "", BareTemplate: o.bareTemplate()}
}

// LinkForEachRow reports whether identical rows get a link each.
func (o *Options) LinkForEachRow() bool {
	return o.Distinct || o.Secret || o.MaxVisits > 0 || o.bareTemplate()
}

// Plan is a sheet that has been read through once and found usable. Nothing has
// been made yet. It must be closed.
type Plan struct {
	files.Findings

	options  Options
	backend  files.Backend
	service  link.Service
	site     *link.Site
	scratch  string
	table    sheet.Table
	layout   *layout.Layout
	results  results
	template *template
	// campaign is the links' field. It is empty if the name given cannot be one.
	campaign string
	dates    *parse.Dates
	now      time.Time
}

// NewPlan reads a sheet, and refuses it as a whole if it is damaged or ambiguous.
func NewPlan(ctx context.Context, backend files.Backend, file sheet.File, o Options, now time.Time) (_ *Plan, err error) {
	p := &Plan{options: o, backend: backend, scratch: file.Scratch, now: now}
	if p.dates, err = parse.NewDates(o.DateOptions, now.Location()); err != nil {
		return nil, err
	}
	if err := p.checkOptions(); err != nil {
		return nil, err
	}
	if err := p.describeService(ctx); err != nil {
		return nil, err
	}
	if p.table, p.layout, err = layout.OpenTable(file, o.Options, p.arrange); err != nil {
		return nil, err
	}
	if p.template != nil && !p.template.hasColumns() {
		p.options.Distinct = true
	}
	p.Format = p.table.Describe()
	p.Columns = p.layout.Used
	p.Memory = sheet.MemoryOf(p.table)
	p.dates.From1904 = sheet.CountsFrom1904(p.table)
	if err := p.survey(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// describeService also checks the domain, to fail once where every row would.
func (p *Plan) describeService(ctx context.Context) (err error) {
	if p.service, err = p.backend.Describe(ctx); err != nil {
		return err
	}
	if p.site, err = files.SiteOf(p.service); err != nil {
		return err
	}
	_, err = p.site.Domain(p.options.Domain)
	return err
}

// Campaign returns the campaign that new links are put in, or "".
func (p *Plan) Campaign() string { return p.campaign }

// Close frees what the plan holds.
func (p *Plan) Close() { p.table.Close() }

func (p *Plan) checkOptions() (err error) {
	o := &p.options
	o.Distinct = o.LinkForEachRow()
	if o.Header && o.NoHeader {
		return errHeaderAndNoHeader.New()
	}
	if o.Template != "" && o.Column != "" {
		return errColumnAndTemplate.New()
	} else if o.Template != "" {
		if p.template, err = parseTemplate(o.Template); err != nil {
			return err
		}
	}
	// Before links had campaigns any name would do, so one that does not fit is not refused.
	if p.campaign, err = link.CleanText("campaign", o.Campaign, link.MaxLabel); err != nil {
		p.Note(noteCampaignNotSet.New(fault.Explain(err)))
	}
	if o.Channels, err = link.CleanTags(o.Channels); err != nil {
		return errBadChannels.New(link.MaxTags, link.MaxLabel).In("channels")
	}
	if o.Tags, err = link.CleanTags(o.Tags); err != nil {
		return err
	} else if o.MaxVisits < 0 {
		return errNegativeMaxVisitsOption.New()
	}
	at, err := link.ParseExpiry(o.Expires, p.now.In(p.dates.Zone))
	if at.Year() > 9000 {
		return errExpiryTooFar.New().In("expiresAt")
	}
	// A command may be run again after its links have expired, to list them.
	if o.Uses != nil && !at.IsZero() && !at.After(p.now) {
		return errRowExpiryPast.New().In("expiresAt")
	}
	return err
}

func (p *Plan) arrange(table sheet.Table) (*layout.Layout, error) {
	rows, err := layout.Sample(table)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, layout.MissingColumn{Err: files.ErrFileEmpty.New()}
	}
	if p.options.Uses != nil {
		return p.arrangeByUses(rows)
	}
	var wanted []string
	if p.template != nil {
		wanted = p.template.headings(rows)
	} else if p.options.Column != "" {
		wanted = []string{p.options.Column}
	}
	if p.options.IDColumn != "" {
		wanted = append(wanted, p.options.IDColumn)
	}
	l := &layout.Layout{Columns: make(map[layout.Field]int)}
	if l.Header, l.Doubt, err = layout.FindHeader(rows, slices.Concat(wanted, p.options.Ignore), p.options.headerHints()); err != nil {
		return nil, err
	}
	l.Start = l.Header.Number
	for _, row := range rows {
		l.Width = max(l.Width, len(row.Cells))
	}
	if err := l.Ignore(p.options.Ignore); err != nil {
		return nil, err
	}
	if l.Start == 0 {
		l.UnheadedLinks = slices.DeleteFunc(p.shortURLColumns(rows), func(column int) bool { return l.Ignored[column] })
	}
	if err := p.arrangeURLs(l, rows); err != nil {
		return nil, err
	}
	if err := p.arrangeIDs(l); err != nil {
		return nil, err
	}
	for index, c := range l.Header.Cells {
		switch f := layout.FieldOf(c.Text); {
		case l.Ignored[index]:
		case f == "" || f == layout.URL || f == layout.ShortURL || f == layout.Channel && len(p.options.Channels) > 0:
		case f == layout.Alias && len(p.options.Channels) > 1:
			return nil, errAliasWithChannels.New()
		default:
			if err := l.Assign(f, index); err != nil {
				return nil, err
			}
		}
	}
	return l, p.checkPlaces(l)
}

func (p *Plan) arrangeIDs(l *layout.Layout) error {
	if p.options.IDColumn == "" {
		return nil
	}
	index, err := l.Find("--id-column", p.options.IDColumn)
	if err != nil {
		return err
	}
	return l.Assign(layout.ExternalID, index)
}

func (p *Plan) arrangeURLs(l *layout.Layout, rows []*sheet.Row) (err error) {
	if p.template != nil {
		return p.arrangeTemplate(l, rows)
	}
	var index int
	if p.options.Column != "" {
		index, err = l.Find("--column", p.options.Column)
	} else {
		index, err = l.FindURLs(rows)
	}
	if err != nil {
		return err
	}
	if l.Ignored[index] {
		return errColumnIgnored.New()
	}
	l.DataColumn = index
	return l.Assign(layout.URL, index)
}

func (p *Plan) isData(row *sheet.Row) bool { return row.Number > p.layout.Start && row.Width() > 0 }

// eachDataRow reads the sheet through.
func (p *Plan) eachDataRow(ctx context.Context, visit func(*sheet.Row)) error {
	for row, err := range p.table.Rows() {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if p.isData(row) {
			visit(row)
		}
	}
	return nil
}

// survey is the first whole reading.
func (p *Plan) survey(ctx context.Context) error {
	hasRowsAbove := false
	var doubt fault.Note
	for row, err := range p.table.Rows() {
		if err != nil {
			return err
		}
		if !p.isData(row) {
			hasRowsAbove = hasRowsAbove || row.Number < p.layout.Start && row.Width() > 0
			continue
		}
		if err := p.CountRow(ctx); err != nil {
			return err
		}
		if p.template != nil && doubt.IsZero() {
			doubt = p.template.doubt(row)
		}
		p.dates.Observe(row.Number, p.layout.Cell(row, layout.Expires))
	}
	if hasRowsAbove {
		p.Note(noteRowsAboveHeader.New(p.layout.Start))
	}
	p.Note(doubt)
	p.noteLayout()
	order, err := p.dates.Settle()
	if err != nil {
		return err
	}
	p.Note(order)
	if err := p.findResults(ctx); err != nil {
		return err
	}
	if cells := sheet.RangeLeftOut(p.table, p.additions(false)); cells != "" {
		p.Note(files.NoteTableNotExtended.New(cells))
	}
	return sheet.CheckRoom(p.table, len(p.results.links)+1)
}

func (p *Plan) noteLayout() {
	p.Note(p.layout.Doubt)
	if others := sheet.OtherSheets(p.table); len(others) > 0 {
		p.Note(files.NoteOtherSheets.New(fmt.Sprintf("%q", others)))
	}
	if p.options.Uses == nil {
		p.noteHeadings()
	}
	if _, dated := p.layout.Columns[layout.Expires]; dated {
		p.Note(noteZone.New(p.now.In(p.dates.Zone).Format("UTC-07:00")))
	}
}

// noteHeadings tells what the headings have decided.
func (p *Plan) noteHeadings() {
	var applied files.NameList
	overruled := ""
	for index, cell := range p.layout.Header.Cells {
		f := layout.FieldOf(cell.Text)
		column, assigned := p.layout.Columns[f]
		if assigned && column == index && f != layout.URL {
			applied.Add(cell.Text)
		} else if f == layout.Channel && !p.layout.Ignored[index] {
			overruled = cell.Text
		}
	}
	if overruled != "" {
		p.Note(noteChannelsOverrule.New(overruled))
	}
	if len(applied.Names) > 0 {
		p.Note(noteColumnsApplied.New(applied.String()))
	}
}
