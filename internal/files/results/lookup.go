package results

import (
	"context"
	"iter"

	"duan/internal/files"
	"duan/internal/files/parse"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

// clickRow has a cell for each column of links.
type clickRow struct {
	number int
	cells  []clickCell
}

// clickCell has a short URL, or an error, or is empty.
type clickCell struct {
	shortURL string
	err      error
	clicks   link.Clicks
}

// clickBatch is some rows that are being looked up.
type clickBatch struct {
	rows         []clickRow
	cells, bytes int
}

const (
	lookUpsInFlight = 4
	// lookUpBytes keeps a batch of long aliases within what the API takes.
	lookUpBytes = 128 << 10
)

// lookUpAll passes each row to visit with its clicks, in order.
func (c *Sheet) lookUpAll(ctx context.Context, watcher files.Watcher, visit func(*clickRow) error) error {
	rowsDone := 0
	return files.Pipeline[*clickBatch]{
		InFlight: lookUpsInFlight,
		Send:     func(ctx context.Context, b *clickBatch) error { return c.lookUp(ctx, b, watcher) },
		Receive: func(b *clickBatch) error {
			for i := range b.rows {
				if err := visit(&b.rows[i]); err != nil {
					return err
				}
			}
			rowsDone += len(b.rows)
			watcher.TellProgress(rowsDone)
			return nil
		},
	}.Run(ctx, c.batches(ctx))
}

func (c *Sheet) batches(ctx context.Context) iter.Seq2[*clickBatch, error] {
	return func(yield func(*clickBatch, error) bool) {
		b := new(clickBatch)
		for row, err := range c.layout.DataRows(ctx, c.table) {
			if err == nil {
				err = c.CountRow(ctx)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			cells := c.linksIn(row)
			for _, cell := range cells {
				b.bytes += len(cell.shortURL)
			}
			b.rows = append(b.rows, clickRow{number: row.Number, cells: cells})
			b.cells += len(cells)
			if b.cells+len(cells) > link.MaxBatch || b.bytes > lookUpBytes {
				if !yield(b, nil) {
					return
				}
				b = new(clickBatch)
			}
		}
		yield(b, nil)
	}
}

func (c *Sheet) linksIn(row *sheet.Row) []clickCell {
	cells := make([]clickCell, len(c.links))
	if err := c.layout.Overflow(c.table, row); err != nil {
		cells[0].err = err
		return cells
	}
	for i, column := range c.links {
		cells[i].shortURL, cells[i].err = c.shortURLIn(row.Cell(column))
	}
	return cells
}

// shortURLIn returns a cell's short URL as the service writes it, or "" for an empty cell.
func (c *Sheet) shortURLIn(cell sheet.Cell) (string, error) {
	if cell.URL() == "" {
		return "", nil
	}
	if err := parse.CheckHyperlink(cell); err != nil {
		return "", err
	}
	ref, isOurs := c.refIn(cell)
	if !isOurs {
		return "", errNotOwnLink.New(files.Abridged(cell.URL(), files.PreviewLetters))
	}
	return c.site.ShortURL(ref), nil
}

func (c *Sheet) refIn(cell sheet.Cell) (_ link.Ref, isOurs bool) {
	clean, err := link.CleanURL(cell.URL(), parse.WebSchemes)
	if err != nil {
		return link.Ref{}, false
	}
	ref, isOurs := c.site.Parse(clean)
	return ref, isOurs && link.Possible(ref.Code)
}

func (c *Sheet) lookUp(ctx context.Context, b *clickBatch, watcher files.Watcher) error {
	asked := make([]*clickCell, 0, b.cells)
	shortURLs := make([]string, 0, b.cells)
	for _, row := range b.rows {
		for i := range row.cells {
			if cell := &row.cells[i]; cell.shortURL != "" {
				asked = append(asked, cell)
				shortURLs = append(shortURLs, cell.shortURL)
			}
		}
	}
	waiting := func(why *fault.Error) { watcher.TellWaiting(files.NoteWaiting.New(why)) }
	answers, err := files.Retry(ctx, waiting, func() ([]link.Clicks, error) { return c.backend.LookupClicks(ctx, shortURLs) })
	if err != nil {
		return err
	}
	for i, cell := range asked {
		cell.clicks = answers[i]
		if !cell.clicks.Found {
			cell.err = errNotOwnLink.New(cell.shortURL)
		}
	}
	return nil
}
