package results

import (
	"context"

	"golang.org/x/sync/errgroup"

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

// clickBatch is some rows that are being looked up. Their clicks are set before done closes.
type clickBatch struct {
	rows         []clickRow
	cells, bytes int
	done         chan struct{}
}

const (
	lookUpsInFlight = 4
	// lookUpBytes keeps a batch of long aliases within what the API takes.
	lookUpBytes = 128 << 10
)

// lookUpAll passes each row to visit with its clicks, in order.
func (c *Sheet) lookUpAll(ctx context.Context, watcher files.Watcher, visit func(*clickRow) error) error {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan *clickBatch, lookUpsInFlight-1)
	group.Go(func() error {
		defer close(queue)
		return c.batches(ctx, func(b *clickBatch) {
			select {
			case queue <- b:
				group.Go(func() error { return c.lookUp(ctx, b, watcher) })
			case <-ctx.Done():
			}
		})
	})
	group.Go(func() error {
		rowsDone := 0
		for b := range queue {
			select {
			case <-b.done:
			case <-ctx.Done():
				return ctx.Err()
			}
			for i := range b.rows {
				if err := visit(&b.rows[i]); err != nil {
					return err
				}
			}
			rowsDone += len(b.rows)
			watcher.TellProgress(rowsDone)
		}
		return ctx.Err()
	})
	return group.Wait()
}

func (c *Sheet) batches(ctx context.Context, dispatch func(*clickBatch)) error {
	b := &clickBatch{done: make(chan struct{})}
	for row, err := range c.table.Rows() {
		if err != nil {
			return err
		}
		if row.Number <= c.layout.Start || row.Width() == 0 {
			continue
		}
		if err := c.CountRow(ctx); err != nil {
			return err
		}
		cells := c.linksIn(row)
		for _, cell := range cells {
			b.bytes += len(cell.shortURL)
		}
		b.rows = append(b.rows, clickRow{number: row.Number, cells: cells})
		b.cells += len(cells)
		if b.cells+len(cells) > link.MaxBatch || b.bytes > lookUpBytes {
			dispatch(b)
			b = &clickBatch{done: make(chan struct{})}
		}
	}
	dispatch(b)
	return nil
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
	answers, err := files.Persist(ctx, waiting, func() ([]link.Clicks, error) { return c.backend.LookupClicks(ctx, shortURLs) })
	if err != nil {
		return err
	}
	for i, cell := range asked {
		cell.clicks = answers[i]
		if !cell.clicks.Found {
			cell.err = errNotOwnLink.New(cell.shortURL)
		}
	}
	close(b.done)
	return nil
}
