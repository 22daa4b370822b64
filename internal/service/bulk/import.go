package bulk

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"iter"
	"regexp"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// ImportOptions settle what cannot be told from a file to import.
type ImportOptions struct {
	Ignore []string `placeholder:"NAME" help:"Columns or members that are not to be interpreted."`

	sheet.Options `group:"Reading the file"`
	DateOptions   `group:"Reading the file"`
}

// ImportSummary counts what became of a file's links. Noted ones are among the
// imported, and lost something on the way.
type ImportSummary struct {
	Imported  int `json:"imported"`
	Unchanged int `json:"unchanged"`
	Noted     int `json:"noted"`
	Failed    int `json:"failed"`
}

// Import is an export that has been read through once and found usable. Nothing
// has been imported yet. It must be closed.
type Import struct {
	Findings

	backend   Backend
	source    *source
	entries   iter.Seq2[*entry, error]
	table     sheet.Table
	converter converter
	hosts     *hosts
	chains    *chains
	// visitsUnknown is set if a link has a limit on visits, and no count of them.
	visitsUnknown bool
}

var sqlStart = regexp.MustCompile(`(?i)^(--|/\*|# |(create|insert|replace|drop|set|lock|start|use) .*[;(\r\n])`)

// headOf returns a file's start without zero bytes and marks, so that it reads
// alike in every encoding.
func headOf(file sheet.File) []byte {
	raw := make([]byte, 64<<10)
	n, _ := file.ReadAt(raw, 0)
	return bytes.TrimLeft(bytes.ReplaceAll(raw[:n], []byte{0}, nil), "\xef\xbb\xbf\xff\xfe\ufeff \t\r\n")
}

var sqlTable = regexp.MustCompile(`(?i)CREATE TABLE|(INSERT|REPLACE)\b.* INTO `)

func isDump(head []byte) bool { return sqlStart.Match(head) && sqlTable.Match(head) }

// NewImport recognises a file, and refuses it as a whole if it is damaged or ambiguous.
func NewImport(ctx context.Context, backend Backend, file sheet.File, o ImportOptions, now time.Time) (*Import, error) {
	dates, err := newDates(o.DateOptions, time.UTC)
	if err != nil {
		return nil, err
	}
	service, err := backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	site, err := siteOf(service)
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
	for e, err := range im.entries {
		if err != nil {
			return err
		}
		if err := im.countRow(ctx); err != nil {
			return err
		}
		im.observe(e)
	}
	order, err := im.converter.dates.settle()
	if err != nil {
		return err
	}
	im.note(order)
	im.noteGaps()
	im.Notes = append(im.Notes, im.hosts.notes()...)
	return im.collectChains(ctx)
}

func (im *Import) observe(e *entry) {
	dates := im.converter.dates
	dates.observe(e.row, e.cells[fieldCreated])
	dates.observe(e.row, e.cells[fieldExpires])
	dates.observe(e.row, e.cells[fieldFirstClick])
	dates.observe(e.row, e.cells[fieldLastClick])
	for _, rule := range e.restrictions {
		if rule.kind == stopsBefore || rule.kind == stopsAfter {
			dates.observe(e.row, rule.cell)
		}
	}
	im.visitsUnknown = im.visitsUnknown || e.lacksUsedVisits()
	im.hosts.observe(e)
	im.chains.observe(e.cells[fieldURL].URL())
	// These fields are known, but not in every link can they be used.
	if e.text(fieldTitle) != "" && e.text(fieldDescription) != "" {
		im.source.ignored.add(string(fieldDescription))
	}
	for _, f := range [...]field{fieldOwner, fieldTeam, fieldMaker} {
		if e.text(f) != "" && !e.own() {
			im.source.ignored.add(string(f))
		}
	}
	if status, err := e.count(fieldRedirect); err != nil || status != 0 && !link.IsRedirect(int(status)) {
		im.source.ignored.add(string(fieldRedirect))
	}
}

// noteGaps says what the file lacks, and what of it is not used.
func (im *Import) noteGaps() {
	s := im.source
	switch {
	case im.Rows < s.totalLinks:
		im.note(noteLinksMissing.New(im.Rows, s.totalLinks))
	case s.totalLinks == 0 && s.pages < s.totalPages:
		im.note(notePagesMissing.New(s.pages, s.totalPages))
	case s.totalLinks == 0 && s.hasNext:
		im.note(noteNextPageMissing.New())
	case im.Rows == 0:
		im.note(noteNoLinks.New())
	}
	if len(s.ignored.names) > 0 {
		im.note(noteIgnored.New(s.ignored.String()))
	}
	if im.visitsUnknown {
		im.note(noteVisitsUnknown.New())
	}
	if s.product != "" {
		im.note(noteLimitsNotInFile.New(string(s.product)))
	}
	if s.product == shlink {
		im.note(noteQueriesForwarded.New())
	}
	if others := sheet.OtherSheets(im.table); len(others) > 0 {
		im.note(noteOtherSheets.New(fmt.Sprintf("%q", others)))
	}
}

// collectChains reads the file again, if any of its links point at this service.
func (im *Import) collectChains(ctx context.Context) error {
	if len(im.chains.targets) == 0 {
		return nil
	}
	for e, err := range im.entries {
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

// records returns an entry's links, and what could not be carried over.
func (im *Import) records(e *entry) ([]link.Record, []fault.Note, error) {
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

func (im *Import) recognise(file sheet.File, o ImportOptions) error {
	stream := func(read func(*bufio.Reader, func(*entry, error) bool)) iter.Seq2[*entry, error] {
		return func(yield func(*entry, error) bool) {
			if text, err := sheet.Decode(file, o.Encoding); err != nil {
				yield(nil, err)
			} else {
				read(bufio.NewReaderSize(text, maxJSONLine), yield)
			}
		}
	}
	switch head := headOf(file); {
	case len(head) == 0:
		// YOURLS's plugin writes an empty file when there are no links.
		im.Format, im.entries = formatEmpty.New(), func(func(*entry, error) bool) {}
	case head[0] == '{' || head[0] == '[':
		im.Format, im.entries = formatJSON.New(), stream(im.source.readJSON)
	case isDump(head):
		im.Format, im.entries = formatDump.New(), stream(im.source.readDump)
	default:
		return im.openRows(file, o)
	}
	return nil
}

// openRows reads a table by its header, or else as lines of a short and a long address.
func (im *Import) openRows(file sheet.File, o ImportOptions) error {
	o.PreferCells = true // A line that is one URL is no link to import.
	rows := &tableSource{source: im.source, ignore: o.Ignore}
	table, l, err := openTable(file, o.Options, rows.arrange)
	switch {
	case err == nil:
		im.Columns, im.entries = l.used, rows.entries(table, l)
	case errUnknownTable.Is(err):
		table = openPairs(file, o.Options)
		if table == nil {
			return err
		}
		im.entries = readPairs(table)
	default:
		return err
	}
	im.table, im.Format = table, table.Describe()
	im.Memory = sheet.MemoryOf(table)
	im.converter.dates.from1904 = sheet.CountsFrom1904(table)
	return nil
}
