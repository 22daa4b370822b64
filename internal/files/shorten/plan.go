// Package shorten gives each row of a sheet its short links, and writes the sheet back with them.
package shorten

import (
	"context"
	"fmt"
	"net"
	"net/netip"
	"strings"
	"time"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// Plan is a sheet that has been read through once and found usable. Nothing has
// been made yet. It must be closed.
type Plan struct {
	files.Findings

	source  *source
	service *service
	file    sheet.File
	// matches is nil without a campaign.
	matches *matches
	// sent is nil unless Protect has been called.
	sent *sentLinks
}

// NewPlan reads a sheet, and refuses it as a whole if it is damaged or ambiguous.
func NewPlan(ctx context.Context, backend files.Backend, file sheet.File, o Options, now time.Time) (*Plan, error) {
	service, err := connect(ctx, backend, o.Domain)
	if err != nil {
		return nil, err
	}
	source, err := openSource(file, o, service, now)
	if err != nil {
		return nil, err
	}
	p := &Plan{source: source, service: service, file: file}
	p.Format = source.table.Describe()
	p.Columns = source.layout.Used
	p.Memory = sheet.MemoryOf(source.table)
	if err := p.survey(ctx); err != nil {
		p.Close()
		return nil, err
	}
	return p, nil
}

// Campaign returns the campaign that new links are put in, or "".
func (p *Plan) Campaign() string { return p.source.campaign }

// Close frees what the plan holds.
func (p *Plan) Close() { p.source.table.Close() }

// survey settles how the sheet is read, and where its links go.
func (p *Plan) survey(ctx context.Context) error {
	s := p.source
	if err := p.countRows(ctx); err != nil {
		return err
	}
	p.noteLayout()
	order, err := s.dates.Settle()
	if err != nil {
		return err
	}
	p.Note(order)
	finder := resultFinder{source: s, service: p.service, note: p.Note}
	if err := finder.find(ctx); err != nil {
		return err
	}
	if cells := sheet.RangeLeftOut(s.table, s.results.additions(s.layout, false)); cells != "" {
		p.Note(files.NoteTableNotExtended.New(cells))
	}
	if err := sheet.CheckRoom(s.table, len(s.results.links)+1); err != nil {
		return err
	}
	if host := p.service.site.HostOf(s.options.Domain); isLocal(host) {
		p.Warning = noteLocalHost.New(host)
	}
	if s.campaign == "" {
		return nil
	}
	p.Note(s.noteOnIDs())
	p.Memory += int64(p.Rows*s.options.linksOfRow()) * slotMemory
	p.matches, err = match(ctx, s, p.service, p.Rows)
	return err
}

// isLocal reports whether a host can be reached only from its own machine or network.
func isLocal(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return !address.IsGlobalUnicast() || address.IsPrivate()
	}
	return host == "localhost" || strings.HasSuffix(host, ".localhost") || strings.HasSuffix(host, ".local")
}

// Changes returns the links of the campaign that differ from what the sheet gives.
func (p *Plan) Changes() files.Changes {
	if p.matches == nil {
		return files.Changes{}
	}
	return p.matches.changes()
}

// checkChanges refuses a run that would have to change links, unless the options allow that.
func (p *Plan) checkChanges() error {
	if count := p.Changes().Links; count > 0 && !p.source.options.Update {
		return errLinksDiffer.New(count, p.source.campaign)
	}
	return nil
}

// countRows is the first whole reading. It also shows every date to the reader of dates.
func (p *Plan) countRows(ctx context.Context) error {
	s := p.source
	hasRowsAbove := false
	var doubt fault.Note
	for row, err := range s.table.Rows() {
		if err != nil {
			return err
		}
		if !s.layout.IsData(row) {
			hasRowsAbove = hasRowsAbove || row.Number < s.layout.Start && row.Width() > 0
			continue
		}
		if err := p.CountRow(ctx); err != nil {
			return err
		}
		if s.template != nil && doubt.IsZero() {
			doubt = s.template.doubt(row)
		}
		s.dates.Observe(row.Number, s.layout.Cell(row, layout.Expires))
	}
	if hasRowsAbove {
		p.Note(noteRowsAboveHeader.New(s.layout.Start))
	}
	p.Note(doubt)
	return nil
}

func (p *Plan) noteLayout() {
	s := p.source
	p.Note(s.layout.Doubt)
	if others := sheet.OtherSheets(s.table); len(others) > 0 {
		p.Note(files.NoteOtherSheets.New(fmt.Sprintf("%q", others)))
	}
	if s.options.Uses == nil {
		p.noteHeadings(s.layout)
	}
	if _, dated := s.layout.Columns[layout.Expires]; dated {
		p.Note(noteZone.New(s.now.Format("UTC-07:00")))
	}
}

// noteHeadings tells what the headings have decided.
func (p *Plan) noteHeadings(l *layout.Layout) {
	var applied files.NameList
	overruled := ""
	for index, cell := range l.Header.Cells {
		f := layout.FieldOf(cell.Text)
		column, assigned := l.Columns[f]
		if assigned && column == index && f != layout.URL {
			applied.Add(cell.Text)
		} else if f == layout.Channel && !l.Ignored[index] {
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
