package bulk

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"time"

	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// BulkOptions say how a sheet becomes links.
type BulkOptions struct {
	Column   string   `help:"The column of URLs, by heading, letter or number."`
	Template string   `placeholder:"URL" help:"Build each URL from columns, such as 'https://shop.example.com/o?id={order}'."`
	Channels []string `placeholder:"NAME" help:"Make one link for each of these channels."`
	Distinct bool     `help:"Give identical rows a link each."`
	Campaign string   `placeholder:"NAME" help:"Rows that reuse does not cover get the same links each time the file is run. A new name here gets them new ones."`

	Domain    string   `placeholder:"HOST" help:"A short domain other than the default."`
	Tags      []string `aliases:"tag" placeholder:"TAG" help:"Tags for every link."`
	Expires   string   `aliases:"expires-at" placeholder:"WHEN" help:"When links stop if their row does not say: a length such as 7d, or a date."`
	MaxVisits int64    `placeholder:"N" help:"How many people get through each link. Implies --distinct."`
	Secret    bool     `help:"Use random codes of 16 characters. Implies --distinct."`

	sheet.Options `group:"Reading the file"`
	DateOptions   `group:"Reading the file"`
}

// Plan is a sheet that has been read through once and found usable. Nothing has
// been made yet. It must be closed.
type Plan struct {
	// Format says how the file is read, and Notes what else was decided.
	Format  string
	Columns []Column
	Notes   []string
	// Rows is how many rows hold data.
	Rows int

	options  BulkOptions
	table    sheet.Table
	layout   *layout
	template *template
	dates    *dates
	now      time.Time
}

// NewPlan reads a sheet, and refuses it as a whole if it is damaged or ambiguous.
func NewPlan(file sheet.File, o BulkOptions, now time.Time) (_ *Plan, err error) {
	p := &Plan{options: o, now: now}
	if p.dates, err = newDates(o.DateOptions, now.Location()); err != nil {
		return nil, err
	}
	if err := p.checkOptions(); err != nil {
		return nil, err
	}
	if p.table, p.layout, err = openTable(file, o.Options, p.arrange); err != nil {
		return nil, err
	}
	p.Format, p.Columns, p.dates.from1904 = p.table.Describe(), p.layout.used, sheet.CountsFrom1904(p.table)
	if err := p.survey(); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Close frees what the plan holds.
func (p *Plan) Close() { p.table.Close() }

func (p *Plan) checkOptions() (err error) {
	o := &p.options
	o.Distinct = o.Distinct || o.Secret || o.MaxVisits > 0
	if o.Template != "" && o.Column != "" {
		return errColumnAndTemplate.New()
	} else if o.Template != "" {
		if p.template, err = parseTemplate(o.Template); err != nil {
			return err
		}
	}
	if o.Channels, err = link.CleanTags(o.Channels); err != nil {
		return errBadChannels.New(link.MaxTags, link.MaxLabel)
	}
	if o.Tags, err = link.CleanTags(o.Tags); err != nil {
		return err
	} else if o.MaxVisits < 0 {
		return errNegativeMaxVisitsOption.New()
	}
	at, err := link.ParseExpiry(o.Expires, p.now)
	if at.Year() > 9000 {
		return errExpiryTooFar.New()
	}
	return err
}

func (p *Plan) arrange(table sheet.Table) (*layout, error) {
	rows, err := sample(table)
	if err != nil {
		return nil, err
	} else if len(rows) == 0 {
		return nil, missingColumn{errFileEmpty.New()}
	}
	var wanted []string
	if p.template != nil {
		wanted = p.template.names
	} else if p.options.Column != "" {
		wanted = []string{p.options.Column}
	}
	l := &layout{header: findHeader(rows, wanted), columns: make(map[field]int)}
	l.start = l.header.Number
	if err := p.arrangeURLs(l, rows); err != nil {
		return nil, err
	}
	for index, c := range l.header.Cells {
		switch f := bulkField(c.Text); {
		case f == "" || f == fieldURL || f == fieldShortURL || f == fieldChannel && len(p.options.Channels) > 0:
		case f == fieldAlias && len(p.options.Channels) > 1:
			return nil, errAliasWithChannels.New()
		default:
			if err := l.assign(f, index); err != nil {
				return nil, err
			}
		}
	}
	return l, nil
}

func (p *Plan) arrangeURLs(l *layout, rows []*sheet.Row) (err error) {
	if p.template != nil {
		p.template.columns = nil
		for _, name := range p.template.names {
			index, err := l.find("--template", name)
			if err != nil {
				return err
			}
			p.template.columns, l.used = append(p.template.columns, index), append(l.used, l.column("template", index))
		}
		return nil
	}
	var index int
	if p.options.Column != "" {
		index, err = l.find("--column", p.options.Column)
	} else {
		index, err = l.findURLs(rows)
	}
	if err != nil {
		return err
	}
	return l.assign(fieldURL, index)
}

func (p *Plan) isData(row *sheet.Row) bool { return row.Number > p.layout.start && row.Width() > 0 }

func (p *Plan) survey() error {
	skipped, doubt := 0, ""
	for row, err := range p.table.Rows() {
		if err != nil {
			return err
		}
		if p.isData(row) {
			if p.Rows++; p.template != nil && doubt == "" {
				doubt = p.template.doubt(row)
			}
			p.dates.observe(row.Number, p.layout.cell(row, fieldExpires))
		} else if row.Number < p.layout.start && row.Width() > 0 {
			skipped++
		}
	}
	if skipped > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("Row %d is the header; the rows above it are left as they are.", p.layout.start))
	}
	if doubt != "" {
		p.Notes = append(p.Notes, doubt)
	}
	if others := sheet.OtherSheets(p.table); len(others) > 0 {
		p.Notes = append(p.Notes, fmt.Sprintf("The other sheets, %q, are left as they are; --sheet chooses.", others))
	}
	if _, dated := p.layout.columns[fieldExpires]; dated {
		p.Notes = append(p.Notes, fmt.Sprintf("Times that name no zone are in %s, and a date lasts to its end.", p.now.In(p.dates.zone).Format("UTC-07:00")))
	}
	note, err := p.dates.settle()
	if note != "" {
		p.Notes = append(p.Notes, note)
	}
	return err
}

// requests returns a row's links, one for each channel. reuses says whether the
// service hands the same link back for the same request.
func (p *Plan) requests(row *sheet.Row, reuses bool) (_ []link.Request, err error) {
	if err := p.layout.overflow(p.table, row); err != nil {
		return nil, err
	}
	o, cell := &p.options, func(f field) sheet.Cell { return p.layout.cell(row, f) }
	r := link.Request{
		LongURL: cell(fieldURL).URL(), Alias: cell(fieldAlias).Text, Domain: o.Domain, Channel: cell(fieldChannel).Text, Secret: o.Secret,
		Settings: link.Settings{Title: strings.Join(strings.Fields(cell(fieldTitle).Text), " "), MaxVisits: o.MaxVisits},
	}
	if r.Tags, err = link.CleanTags(slices.Concat(splitTags(cell(fieldTags).Text), o.Tags)); err != nil {
		return nil, err
	}
	if p.template != nil {
		if r.LongURL, err = p.template.fill(row); err != nil {
			return nil, err
		}
	} else if r.LongURL == "" {
		return nil, errRowWithoutURL.New()
	} else if cell(fieldURL).Computed {
		return nil, errHyperlinkFromFormula.New()
	}
	expires := cell(fieldExpires)
	if _, isLength := link.ParseLength(expires.Text); expires.Text == "" || isLength {
		if !isLength {
			expires.Text = o.Expires
		}
		r.ExpiresAt, err = link.ParseExpiry(expires.Text, p.now.In(p.dates.zone))
	} else {
		r.ExpiresAt, err = p.dates.expiry(expires)
	}
	if err != nil {
		return nil, err
	}
	if o.Distinct {
		r.Reuse = new(false)
	}
	requests := slices.Repeat([]link.Request{r}, max(len(o.Channels), 1))
	// A length such as 7d gives another time at each run, and so another request.
	length, isLength := link.ParseLength(expires.Text)
	for i := range requests {
		if len(o.Channels) > 0 {
			requests[i].Channel = o.Channels[i]
		}
		if !reuses || o.Distinct || isLength {
			requests[i].IdempotencyKey = p.key(requests[i], length, row)
		}
	}
	return requests, nil
}

// key is the same for a row at each run. It does not depend on what other rows
// hold, so that mending one makes no duplicates of the others. Only its place
// tells a distinct row from its twin, so such a row must not move.
func (p *Plan) key(r link.Request, length time.Duration, row *sheet.Row) string {
	if length != 0 {
		r.ExpiresAt = time.Time{}
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %q %q %q %q %q %q %d %d %d %t", p.options.Campaign, r.LongURL, r.Alias, r.Domain, r.Channel, r.Title, r.Tags,
		r.ExpiresAt.Unix(), length, r.MaxVisits, r.Secret)
	if p.options.Distinct {
		fmt.Fprintf(hash, " %d", row.Number)
		for _, c := range row.Cells[:row.Width()] {
			fmt.Fprintf(hash, " %q", c.Text)
		}
	}
	return "bulk " + base64.RawURLEncoding.EncodeToString(hash.Sum(nil)[:18])
}
