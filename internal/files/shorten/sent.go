package shorten

import (
	"cmp"
	"context"
	"hash/maphash"
	"iter"
	"regexp"
	"strings"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
)

// sentLinks are the links in a file that a run's output would replace. They may have been sent,
// and the file may be the only record of who got which. A nil one has no links.
type sentLinks struct {
	service *service
	seed    maphash.Seed
	// missing has a hash of each link that the output is not yet known to hold.
	missing map[uint64]bool
}

// Protect has Run refuse to write an output that lacks any link of the file that it replaces.
func (p *Plan) Protect(ctx context.Context, replaced sheet.File) error {
	if replaced.Size == 0 {
		return nil
	}
	sent, err := readSent(ctx, p.service, replaced, p.source.options.Options)
	if err != nil || len(sent.missing) == 0 {
		return err
	}
	p.sent = sent
	// The output copies every cell of the input that the run does not fill anew.
	filled := sheetName(p.source.table)
	return eachCell(ctx, p.file, p.source.options.Options, func(name string, column int, text string) {
		if name != filled || !p.source.results.has(column) {
			sent.strikeOut(text)
		}
	})
}

// CheckReplace refuses to replace a file that holds a link which another file lacks.
func CheckReplace(ctx context.Context, backend files.Backend, replaced, other sheet.File, o sheet.Options) error {
	if replaced.Size == 0 {
		return nil
	}
	service, err := connect(ctx, backend, "")
	if err != nil {
		return err
	}
	sent, err := readSent(ctx, service, replaced, o)
	if err != nil {
		return err
	}
	err = eachCell(ctx, other, o, func(_ string, _ int, text string) { sent.strikeOut(text) })
	return cmp.Or(err, sent.check())
}

func readSent(ctx context.Context, service *service, file sheet.File, o sheet.Options) (*sentLinks, error) {
	sent := &sentLinks{service: service, seed: maphash.MakeSeed(), missing: make(map[uint64]bool)}
	err := eachCell(ctx, file, o, func(_ string, _ int, text string) {
		for hash := range sent.linksIn(text) {
			sent.missing[hash] = true
		}
	})
	if err != nil {
		return nil, cmp.Or(ctx.Err(), error(errOutputUnreadable.New(fault.Explain(err))))
	}
	return sent, nil
}

// eachCell reads every sheet of a file.
func eachCell(ctx context.Context, file sheet.File, o sheet.Options, visit func(sheetName string, column int, text string)) error {
	o.Sheet, o.PreferCells = "", true
	read := func() (others []string, err error) {
		table, err := sheet.Open(file, o)
		if err != nil {
			return nil, err
		}
		defer table.Close()
		name := sheetName(table)
		for row, err := range table.Rows() {
			if err := cmp.Or(err, ctx.Err()); err != nil {
				return nil, err
			}
			for column, cell := range row.Cells {
				visit(name, column, cell.Text)
			}
		}
		return sheet.OtherSheets(table), nil
	}
	others, err := read()
	for ; err == nil && len(others) > 0; others = others[1:] {
		o.Sheet = others[0]
		_, err = read()
	}
	return err
}

// urlInText also finds a link that an error names, in any language.
var urlInText = regexp.MustCompile(`https?://[^\s,;"，；。]+`)

func (s *sentLinks) linksIn(text string) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if !strings.Contains(text, "://") {
			return
		}
		for _, found := range urlInText.FindAllString(text, -1) {
			if s.service.isShortURL(found) && !yield(maphash.String(s.seed, found)) {
				return
			}
		}
	}
}

// strikeOut is given cells of the output.
func (s *sentLinks) strikeOut(cells ...string) {
	if s == nil {
		return
	}
	for _, text := range cells {
		for hash := range s.linksIn(text) {
			delete(s.missing, hash)
		}
	}
}

// check comes after the last strikeOut.
func (s *sentLinks) check() error {
	if s == nil || len(s.missing) == 0 {
		return nil
	}
	return errOutputHasLinks.New(len(s.missing))
}

// checkAgainst is check before a run, which is given the earlier links that the output will have.
func (s *sentLinks) checkAgainst(shortURLs iter.Seq[string]) error {
	if s == nil {
		return nil
	}
	for shortURL := range shortURLs {
		delete(s.missing, maphash.String(s.seed, shortURL))
	}
	return s.check()
}
