package importer

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// importing is an import under way.
type importing struct {
	backend files.Backend
	watcher files.Watcher
	summary Summary

	// waiting has an item for each record, and for each row that gave none.
	waiting []pending
	records []link.Record
	bytes   int
}

type pending struct {
	row   int
	code  string
	notes []fault.Note
	err   error
}

// Run imports the links. It overwrites nothing, so it can be run again.
func (im *Import) Run(ctx context.Context, watcher files.Watcher) (Summary, error) {
	return im.runOn(ctx, im.backend, watcher)
}

func (im *Import) runOn(ctx context.Context, backend files.Backend, watcher files.Watcher) (Summary, error) {
	run := &importing{backend: backend, watcher: watcher}
	done := 0
	for e, err := range im.links {
		if err != nil {
			return run.summary, err
		}
		run.add(im, e)
		// A row can give a few records, so room is left for them.
		if done++; len(run.waiting) >= link.MaxBatch-maxCustom || run.bytes > files.BatchBytes {
			if err := run.flush(ctx); err != nil {
				return run.summary, err
			}
			watcher.TellProgress(done)
		}
	}
	err := run.flush(ctx)
	if err == nil {
		watcher.TellProgress(done)
	}
	return run.summary, err
}

// maxCustom is the most short URLs that one row may have.
const maxCustom = 20

func (run *importing) add(im *Import, e *sourceLink) {
	records, notes, err := im.records(e)
	if err == nil && len(records) == 0 {
		err = errRowWithoutShortURL.New()
	}
	size := 0
	for _, c := range e.cells {
		if size += len(c.Text); !utf8.ValidString(c.Text) {
			err = errRowNotUTF8.New()
		}
	}
	if size += len(strings.Join(e.tags, "")); size*len(records) > files.BatchBytes/4 {
		err = errRecordTooLong.New()
	}
	if err != nil {
		run.waiting = append(run.waiting, pending{row: e.row, code: excerptOf(e.text(fieldCode)), err: err})
		return
	}
	for _, r := range records {
		chained := im.chains.resolve(&r)
		settled := im.converter.settleRouting(&r)
		run.waiting = append(run.waiting, pending{row: e.row, code: excerptOf(r.Code), notes: slices.Concat(notes, chained, settled)})
		run.records = append(run.records, r)
		run.bytes += max(size, len(r.LongURL), e.memory/2) + r.BatchWeight()
	}
}

// excerptOf returns a copy of a code's start, which does not keep its row in memory.
func excerptOf(code string) string { return fmt.Sprintf("%.80s", code) }

func (run *importing) flush(ctx context.Context) (err error) {
	var results []link.Imported
	if len(run.records) > 0 {
		waiting := func(why *fault.Error) { run.watcher.TellWaiting(files.NoteWaiting.New(why)) }
		results, err = files.Retry(ctx, waiting, func() ([]link.Imported, error) { return run.backend.Import(ctx, run.records) })
		if err != nil {
			return err
		}
	}
	for _, p := range run.waiting {
		result := link.Imported{Err: p.err}
		if p.err == nil {
			result, results = results[0], results[1:]
		}
		notes := slices.Concat(p.notes, result.Notes)
		switch {
		case result.Err != nil:
			run.summary.Failed++
			run.watcher.TellRemark(files.Remark{Row: p.row, Code: p.code, Err: fault.Explain(result.Err)})
		case result.Unchanged:
			run.summary.Unchanged++
		case len(notes) > 0:
			run.summary.Noted++
			run.watcher.TellRemark(files.Remark{Row: p.row, Code: p.code, Notes: notes})
			fallthrough
		default:
			run.summary.Imported++
		}
	}
	run.waiting, run.records, run.bytes = run.waiting[:0], run.records[:0], 0
	return nil
}
