// Package importer reads the exports of duan and of other shorteners, and imports their links.
package importer

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"iter"
	"time"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// Options settle what cannot be told from a file to import.
type Options struct {
	Ignore []string `placeholder:"NAME" help:"Columns or members that are not to be interpreted."`

	sheet.Options     `group:"Reading the file"`
	parse.DateOptions `group:"Reading the file"`
}

// Summary counts what became of a file's links. Noted ones are among the
// imported, and lost something on the way.
type Summary struct {
	Imported  int `json:"imported"`
	Unchanged int `json:"unchanged"`
	Noted     int `json:"noted"`
	Failed    int `json:"failed"`
}

// Import is an export that has been read through once and found usable. Nothing
// has been imported yet. It must be closed.
type Import struct {
	files.Findings

	backend   files.Backend
	source    *source
	links     iter.Seq2[*sourceLink, error]
	table     sheet.Table
	converter converter
	hosts     *hosts
	chains    *chains
	// visitsUnknown is set if a link has a limit on visits, and no count of them.
	visitsUnknown bool
}

// Open recognises a file, and refuses it as a whole if it is damaged or ambiguous.
func Open(ctx context.Context, backend files.Backend, file sheet.File, o Options, now time.Time) (*Import, error) {
	dates, err := parse.NewDates(o.DateOptions, time.UTC)
	if err != nil {
		return nil, err
	}
	service, err := backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	site, err := files.SiteOf(service)
	if err != nil {
		return nil, err
	}
	im := &Import{
		backend:   backend,
		source:    newSource(o.Ignore),
		converter: converter{dates: dates, now: now, basePath: service.BasePath},
		hosts:     &hosts{site: site},
	}
	im.chains = &chains{hosts: im.hosts, targets: make(map[link.Ref][]chainLink)}
	if err := im.recognise(file, o); err != nil {
		return nil, err
	}
	if err := im.survey(ctx); err != nil {
		im.Close()
		return nil, err
	}
	return im, nil
}

// survey is the first whole reading.
func (im *Import) survey(ctx context.Context) error {
	for e, err := range im.links {
		if err != nil {
			return err
		}
		if err := im.CountRow(ctx); err != nil {
			return err
		}
		im.observe(e)
	}
	order, err := im.converter.dates.Settle()
	if err != nil {
		return err
	}
	im.Note(order)
	im.noteGaps()
	im.Notes = append(im.Notes, im.hosts.notes()...)
	return im.collectChains(ctx)
}

func (im *Import) observe(e *sourceLink) {
	dates := im.converter.dates
	dates.Observe(e.row, e.cells[fieldCreated])
	dates.Observe(e.row, e.cells[layout.Expires])
	dates.Observe(e.row, e.cells[fieldFirstClick])
	dates.Observe(e.row, e.cells[fieldLastClick])
	for _, rule := range e.restrictions {
		if rule.kind == stopsBefore || rule.kind == stopsAfter {
			dates.Observe(e.row, rule.cell)
		}
	}
	im.visitsUnknown = im.visitsUnknown || e.lacksUsedVisits()
	im.hosts.observe(e)
	im.chains.observe(e.cells[layout.URL].URL())
	// These fields are known, but not in every link can they be used.
	if e.text(layout.Title) != "" && e.text(fieldDescription) != "" {
		im.source.ignored.Add(string(fieldDescription))
	}
	for _, f := range [...]layout.Field{fieldOwner, fieldTeam, fieldMaker} {
		if e.text(f) != "" && !e.own() {
			im.source.ignored.Add(string(f))
		}
	}
	if status, err := e.count(fieldRedirect); err != nil || status != 0 && !link.IsRedirect(int(status)) {
		im.source.ignored.Add(string(fieldRedirect))
	}
}

// noteGaps says what the file lacks, and what of it is not used.
func (im *Import) noteGaps() {
	s := im.source
	switch {
	case im.Rows < s.totalLinks:
		im.Note(noteLinksMissing.New(im.Rows, s.totalLinks))
	case s.totalLinks == 0 && s.pages < s.totalPages:
		im.Note(notePagesMissing.New(s.pages, s.totalPages))
	case s.totalLinks == 0 && s.hasNext:
		im.Note(noteNextPageMissing.New())
	case im.Rows == 0:
		im.Note(noteNoLinks.New())
	}
	if len(s.ignored.Names) > 0 {
		im.Note(noteIgnored.New(s.ignored.String()))
	}
	if im.visitsUnknown {
		im.Note(noteVisitsUnknown.New())
	}
	if s.product != "" {
		im.Note(noteLimitsNotInFile.New(string(s.product)))
	}
	if s.product == shlink {
		im.Note(noteQueriesForwarded.New())
	}
	if others := sheet.OtherSheets(im.table); len(others) > 0 {
		im.Note(files.NoteOtherSheets.New(fmt.Sprintf("%q", others)))
	}
}

// collectChains reads the file again, if any of its links point at this service.
func (im *Import) collectChains(ctx context.Context) error {
	if len(im.chains.targets) == 0 {
		return nil
	}
	for e, err := range im.links {
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		records, _, _ := im.records(e) // Run reports the rows that give none
		for i := range records {
			im.chains.collect(&records[i])
		}
	}
	return nil
}

// records returns a sourceLink's links, and what could not be carried over.
func (im *Import) records(e *sourceLink) ([]link.Record, []fault.Note, error) {
	if err := im.hosts.check(e); err != nil {
		return nil, nil, err
	}
	return im.converter.records(e)
}

// Close frees what the import holds.
func (im *Import) Close() {
	if im.table != nil {
		im.table.Close()
	}
}

func (im *Import) recognise(file sheet.File, o Options) error {
	stream := func(read func(*bufio.Reader, func(*sourceLink, error) bool)) iter.Seq2[*sourceLink, error] {
		return func(yield func(*sourceLink, error) bool) {
			if text, err := sheet.Decode(file, o.Encoding); err != nil {
				yield(nil, err)
			} else {
				read(bufio.NewReaderSize(text, maxJSONLine), yield)
			}
		}
	}
	switch head := files.HeadOf(file); {
	case len(head) == 0:
		// YOURLS's plugin writes an empty file when there are no links.
		im.Format, im.links = formatEmpty.New(), func(func(*sourceLink, error) bool) {}
	case head[0] == '{' || head[0] == '[':
		im.Format, im.links = formatJSON.New(), stream(im.source.readJSON)
	case files.IsDump(head):
		im.Format, im.links = formatDump.New(), stream(im.source.readDump)
	default:
		return im.openRows(file, o)
	}
	return nil
}

// openRows reads a table by its header, or else as lines of a short and a long address.
func (im *Import) openRows(file sheet.File, o Options) error {
	o.PreferCells = true // A line that is one URL is no link to import.
	rows := &tableSource{source: im.source, ignore: o.Ignore}
	table, l, err := layout.OpenTable(file, o.Options, rows.arrange)
	switch {
	case err == nil:
		im.Columns, im.links = l.Used, rows.links(table, l)
	case errUnknownTable.Is(err):
		table = openPairs(file, o.Options)
		if table == nil {
			return err
		}
		im.links = readPairs(table)
	default:
		return err
	}
	im.table, im.Format = table, table.Describe()
	im.Memory = sheet.MemoryOf(table)
	im.converter.dates.From1904 = sheet.CountsFrom1904(table)
	return nil
}
