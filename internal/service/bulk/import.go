package bulk

import (
	"bufio"
	"bytes"
	"context"
	"iter"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"

	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// ImportOptions settle what cannot be told from a file to import.
type ImportOptions struct {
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
	// Format says how the file is read, and Notes what else was decided. Only a
	// table has Columns.
	Format  string
	Columns []Column
	Notes   []string
	Rows    int

	entries iter.Seq2[*entry, error]
	table   sheet.Table
	dates   *dates
}

var sqlStart = regexp.MustCompile(`(?i)^(--|/\*|# |(create|insert|replace|drop|set|lock|start|use) .*[;(\n])`)

// NewImport recognises a file, and refuses it as a whole if it is damaged or ambiguous.
func NewImport(file sheet.File, o ImportOptions) (_ *Import, err error) {
	im := new(Import)
	if im.dates, err = newDates(o.DateOptions, time.UTC); err != nil {
		return nil, err
	}
	if err := im.recognise(file, o.Options); err != nil {
		return nil, err
	}
	for e, err := range im.entries {
		if err != nil {
			im.Close()
			return nil, err
		}
		im.Rows++
		im.dates.observe(e.row, e.cells[fieldCreated])
		im.dates.observe(e.row, e.cells[fieldExpires])
	}
	note, err := im.dates.settle()
	if err != nil {
		im.Close()
		return nil, err
	} else if note != "" {
		im.Notes = append(im.Notes, note)
	}
	return im, nil
}

// Close frees what the import holds.
func (im *Import) Close() {
	if im.table != nil {
		im.table.Close()
	}
}

func (im *Import) recognise(file sheet.File, o sheet.Options) (err error) {
	stream := func(read func(*bufio.Reader, func(*entry, error) bool)) iter.Seq2[*entry, error] {
		return func(yield func(*entry, error) bool) {
			if text, err := sheet.Decode(file, o.Encoding); err != nil {
				yield(nil, err)
			} else {
				read(bufio.NewReaderSize(text, maxJSONLine), yield)
			}
		}
	}
	// Zero bytes and marks go, so that the start reads alike in every encoding.
	raw := make([]byte, 64<<10)
	n, _ := file.ReadAt(raw, 0)
	head := bytes.TrimLeft(bytes.ReplaceAll(raw[:n], []byte{0}, nil), "\xef\xbb\xbf\xff\xfe\ufeff \t\r\n")
	switch upper := bytes.ToUpper(head); {
	case len(head) == 0:
		// YOURLS's plugin writes an empty file when there are no links.
		im.Format, im.entries = "an empty file", func(func(*entry, error) bool) {}
	case head[0] == '{' || head[0] == '[':
		im.Format, im.entries = "JSON", stream(readJSON)
	case sqlStart.Match(head) && (bytes.Contains(upper, []byte("CREATE TABLE")) || bytes.Contains(upper, []byte(" INTO "))):
		im.Format, im.entries = "a SQL dump of YOURLS", stream(readDump)
	default:
		var l *layout
		if im.table, l, err = openTable(file, o, arrangeImport); err != nil {
			return err
		}
		im.Format, im.Columns, im.entries = im.table.Describe(), l.used, tableEntries(im.table, l)
		im.dates.from1904 = sheet.CountsFrom1904(im.table)
	}
	return nil
}

// importing is an import under way.
type importing struct {
	backend Backend
	watcher Watcher
	summary ImportSummary

	// waiting has an item for each record, and for each row that gave none.
	waiting []pending
	records []link.Record
	bytes   int
}

type pending struct {
	row   int
	code  string
	notes []string
	err   error
}

// Run imports the links. It overwrites nothing, so it can be run again.
func (im *Import) Run(ctx context.Context, backend Backend, watcher Watcher) (ImportSummary, error) {
	service, err := backend.Describe(ctx)
	if err != nil {
		return ImportSummary{}, err
	}
	c, run, done := converter{dates: im.dates, basePath: service.BasePath}, &importing{backend: backend, watcher: watcher}, 0
	for e, err := range im.entries {
		if err != nil {
			return run.summary, err
		}
		run.add(&c, e)
		// A row can give a few records, so room is left for them.
		if done++; len(run.waiting) >= link.MaxBatch-maxCustom || run.bytes > batchBytes {
			if err := run.flush(ctx); err != nil {
				return run.summary, err
			}
			watcher.progress(done)
		}
	}
	if err = run.flush(ctx); err == nil {
		watcher.progress(done)
	}
	return run.summary, err
}

// maxCustom is the most short URLs that one row may have.
const maxCustom = 20

func (run *importing) add(c *converter, e *entry) {
	records, notes, err := c.records(e)
	switch {
	case e.err != nil:
		err = e.err
	case err == nil && len(records) == 0:
		err = errRowWithoutShortURL.New()
	}
	size := 0
	for _, c := range e.cells {
		if size += len(c.Text); !utf8.ValidString(c.Text) {
			err = errRowNotUTF8.New()
		}
	}
	if size += len(strings.Join(e.tags, "")); size*len(records) > batchBytes/4 {
		err = errRecordTooLong.New()
	}
	if err != nil {
		run.waiting = append(run.waiting, pending{row: e.row, code: e.text(fieldCode), err: err})
		return
	}
	for _, r := range records {
		run.waiting, run.records, run.bytes = append(run.waiting, pending{row: e.row, code: r.Code, notes: notes}), append(run.records, r), run.bytes+size
	}
}

func (run *importing) flush(ctx context.Context) (err error) {
	var results []link.Imported
	if len(run.records) > 0 {
		if results, err = persist(ctx, func() ([]link.Imported, error) { return run.backend.Import(ctx, run.records) }); err != nil {
			return err
		}
	}
	for _, p := range run.waiting {
		result := link.Imported{Err: p.err}
		if p.err == nil {
			result, results = results[0], results[1:]
		}
		notes := strings.Join(append(p.notes[:len(p.notes):len(p.notes)], result.Notes...), "; ")
		switch {
		case result.Err != nil:
			run.summary.Failed++
			run.watcher.remark(Remark{Row: p.row, Code: p.code, Text: cause(result.Err), Failed: true})
		case result.Unchanged:
			run.summary.Unchanged++
		case notes != "":
			run.summary.Noted++
			run.watcher.remark(Remark{Row: p.row, Code: p.code, Text: notes})
			fallthrough
		default:
			run.summary.Imported++
		}
	}
	run.waiting, run.records, run.bytes = run.waiting[:0], run.records[:0], 0
	return nil
}
