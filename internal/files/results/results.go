// Package results adds their clicks to a sheet of short links.
package results

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"time"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Outcome is what the links of a row have come to.
type Outcome string

// The outcomes that rows can be chosen by. A row has neither if it has no link, or
// if none was clicked and one is unknown or deleted.
const (
	Clicked   Outcome = "clicked"
	Unclicked Outcome = "unclicked"
	// A row is converted if any of its links has a conversion.
	Converted          Outcome = "converted"
	Unconverted        Outcome = "unconverted"
	ClickedUnconverted Outcome = "clicked-unconverted"
)

// IsKnown reports whether o is one of the outcomes, or empty for all rows.
func (o Outcome) IsKnown() bool {
	return slices.Contains([]Outcome{"", Clicked, Unclicked, Converted, Unconverted, ClickedUnconverted}, o)
}

// Keeps reports whether someone has that outcome.
func (o Outcome) Keeps(clicked, converted bool) bool {
	switch o {
	case Clicked, Unclicked:
		return clicked == (o == Clicked)
	case Converted, Unconverted:
		return converted == (o == Converted)
	case ClickedUnconverted:
		return clicked && !converted
	}
	return true
}

// Options say how a sheet of short links gets its clicks.
type Options struct {
	Only     Outcome  `enum:",clicked,unclicked,converted,unconverted,clicked-unconverted" default:"" placeholder:"ROWS" help:"Keep only the rows that are clicked, unclicked, converted, unconverted or clicked-unconverted. A row is clicked or converted if any of its links is."`
	Columns  []string `name:"column" placeholder:"COLUMN" help:"The columns of short links, by heading, letter or number. By default, all that hold this service's links."`
	Zone     string   `name:"tz" placeholder:"ZONE" help:"The IANA time zone to write times in. By default this machine's."`
	Header   bool     `xor:"header" help:"The first row is a header."`
	NoHeader bool     `xor:"header" help:"The first row is data."`

	sheet.Options `group:"Reading the file"`
}

// Summary counts a sheet's rows. Each is clicked, unclicked, unknown or without a link.
type Summary struct {
	Rows        int `json:"rows"`
	Clicked     int `json:"clicked"`
	Unclicked   int `json:"unclicked"`
	Unknown     int `json:"unknown"`
	WithoutLink int `json:"withoutLink"`
	// Failed counts the rows with a cell that is no link of the user's, clicked ones among them.
	Failed int `json:"failed"`
}

// Sheet is a sheet whose columns of short links have been found. It must be closed.
type Sheet struct {
	// Findings have no Rows until Run has read the sheet through.
	files.Findings

	options Options
	backend files.Backend
	site    *link.Site
	zone    *time.Location
	scratch string
	table   sheet.Table
	layout  *layout.Layout
	// links are the columns of short links, and additions has three for each.
	links     []int
	additions sheet.Additions
}

// Open reads the top of a sheet, and refuses one that has no short links.
func Open(
	ctx context.Context, backend files.Backend, file sheet.File, o Options, now time.Time,
) (*Sheet, error) {
	if !o.Only.IsKnown() {
		return nil, errBadOnly.New().In("only")
	}
	dates, err := parse.NewDates(parse.DateOptions{Zone: o.Zone}, now.Location())
	if err != nil {
		return nil, err
	}
	service, err := backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	c := &Sheet{options: o, backend: backend, zone: dates.Zone, scratch: file.Scratch}
	if c.site, err = files.SiteOf(service); err != nil {
		return nil, err
	}
	o.PreferCells = true // no short URL holds a separator
	if c.table, c.layout, err = layout.OpenTable(file, o.Options, c.arrange); err != nil {
		return nil, err
	}
	c.Format = c.table.Describe()
	c.Columns = c.layout.Used
	c.noteChoices(now.In(c.zone))
	return c, nil
}

func (c *Sheet) noteChoices(now time.Time) {
	c.Note(c.layout.Doubt)
	if c.additions.Selective && sheet.IsWorkbook(c.table) {
		c.Note(noteNewWorkbook.New())
	} else {
		if others := sheet.OtherSheets(c.table); len(others) > 0 {
			c.Note(files.NoteOtherSheets.New(fmt.Sprintf("%q", others)))
		}
		if cells := sheet.RangeLeftOut(c.table, c.additions); cells != "" {
			c.Note(files.NoteTableNotExtended.New(cells))
		}
	}
	name := c.zone.String()
	if name == "Local" {
		name, _ = now.Zone()
	}
	c.Note(noteZoneOfClicks.New(name, now.Format("UTC-07:00")))
}

// Close frees what the sheet holds.
func (c *Sheet) Close() { c.table.Close() }

// Run looks up every link, and then writes the sheet with their clicks to out.
func (c *Sheet) Run(ctx context.Context, out io.Writer, watcher files.Watcher) (Summary, error) {
	spooled, err := files.NewSpool(c.scratch)
	if err != nil {
		return Summary{}, err
	}
	defer spooled.Close()
	var summary Summary
	forSales, showsSales := placeSales(c.layout.Header)
	err = c.lookUpAll(ctx, watcher, func(row *clickRow) error {
		cells, outcome := c.judge(row, &summary, watcher)
		sales, hasLink := row.sales()
		showsSales = showsSales || sales.HasSales()
		if !c.keeps(row, outcome, sales.Conversions > 0) {
			return nil
		}
		if !hasLink {
			return spooled.Add(row.number, append(cells, make([]string, len(forSales))...))
		}
		return spooled.Add(row.number, append(cells, SalesCells(sales)...))
	})
	if err != nil {
		return summary, err
	}
	additions := c.additions
	if showsSales {
		additions.Columns = slices.Concat(additions.Columns, forSales)
	}
	if err := sheet.CheckRoom(c.table, len(additions.Columns)); err != nil {
		return summary, err
	}
	return summary, c.table.Extend(out, additions, func(row int) ([]string, error) {
		if row == c.layout.Header.Number {
			return additions.Headings(), nil
		}
		cells, err := spooled.Take(row)
		if err == nil && cells == nil && row > c.layout.Start && c.additions.Selective {
			err = sheet.ErrLeaveOut
		}
		return cells[:min(len(cells), len(additions.Columns))], cmp.Or(ctx.Err(), err)
	})
}

// keeps reports whether a row is among those asked for. One with an unknown or deleted link is not
// taken for unclicked or unconverted, since those lists are written to again.
func (c *Sheet) keeps(row *clickRow, outcome Outcome, converted bool) bool {
	only := c.options.Only
	if only == "" || only == Clicked || only == Converted {
		return only.Keeps(outcome == Clicked, converted)
	}
	inDoubt := slices.ContainsFunc(row.cells, func(cell clickCell) bool { return cell.err != nil || cell.clicks.Deleted })
	return outcome != "" && !inDoubt && only.Keeps(outcome == Clicked, converted)
}

// judge counts a row, and returns its new cells. Those of an unknown link are empty, never 0.
func (c *Sheet) judge(row *clickRow, summary *Summary, watcher files.Watcher) ([]string, Outcome) {
	cells := make([]string, 0, len(c.additions.Columns))
	var hasLink, clicked, failed, deleted bool
	for _, cell := range row.cells {
		if cell.err != nil {
			failed = true
			watcher.TellRemark(files.Remark{Row: row.number, Err: fault.Explain(cell.err)})
		}
		if !cell.clicks.Found {
			cells = append(cells, "", "", "")
			continue
		}
		count := cell.clicks.Clicks + cell.clicks.ImportedClicks
		hasLink = true
		deleted = deleted || cell.clicks.Deleted
		clicked = clicked || count > 0
		first, last := c.stamp(cell.clicks.FirstClickAt), c.stamp(cell.clicks.LastClickAt)
		cells = append(cells, strconv.FormatInt(count, 10), first, last)
	}
	summary.Rows++
	if failed {
		summary.Failed++
	}
	if deleted {
		watcher.TellRemark(files.Remark{Row: row.number, Notes: []fault.Note{noteRowWithDeletedLink.New()}})
	}
	switch {
	case clicked:
		summary.Clicked++
		return cells, Clicked
	case failed, deleted:
		summary.Unknown++
	case hasLink:
		summary.Unclicked++
		return cells, Unclicked
	default:
		summary.WithoutLink++
		watcher.TellRemark(files.Remark{Row: row.number, Notes: []fault.Note{noteRowWithoutLink.New()}})
	}
	return cells, ""
}

// stamp writes a time as every spreadsheet reads it.
func (c *Sheet) stamp(at time.Time) string {
	if at.IsZero() {
		return ""
	}
	return at.In(c.zone).Format(time.DateTime)
}
