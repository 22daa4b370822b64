package bulk

import (
	"context"
	"fmt"
	"io"
	"strings"

	"golang.org/x/sync/errgroup"

	"duan/internal/link"
)

// inFlight is how many batches are sent at once. It is twice what the service
// puts in one commit, so that it has the next while it answers the last.
const inFlight = 8

// Summary is what became of a sheet. Rows and Failed count rows, and Made and
// Reused links.
type Summary struct {
	Rows   int `json:"rows"`
	Made   int `json:"made"`
	Reused int `json:"reused"`
	Failed int `json:"failed"`
}

// batch is some rows on their way to the service. made is set before done closes.
type batch struct {
	rows     []batchRow
	requests []link.Request
	bytes    int
	made     []Made
	done     chan struct{}
}

// batchRow has an error, or else the batch's next requests, one for each channel.
type batchRow struct {
	number int
	err    error
}

// Run makes the links, and then writes the sheet with them to out. If it is cut
// short, running it again makes no link twice.
func (p *Plan) Run(ctx context.Context, backend Backend, out io.Writer, watcher Watcher) (summary Summary, err error) {
	service, err := backend.Describe(ctx)
	if err != nil {
		return summary, err
	}
	if err := p.checkDomain(service); err != nil {
		return summary, err
	}
	results, err := newSpool()
	if err != nil {
		return summary, err
	}
	defer results.close()
	send := func(ctx context.Context, requests []link.Request) ([]Made, error) {
		return persist(ctx, func() ([]Made, error) { return backend.Create(ctx, requests) })
	}
	if summary, err = p.process(ctx, service.Reuse == "always", send, results.add, watcher); err != nil {
		return summary, err
	}
	header := p.newHeadings(summary.Failed > 0)
	return summary, p.table.Extend(out, func(row int) ([]string, error) {
		if row == p.layout.header.Number {
			return header, nil
		}
		cells, err := results.take(row)
		if err == nil {
			err = ctx.Err()
		}
		return cells[:min(len(cells), len(header))], err
	})
}

// DryRun checks each row as far as that can be done without making anything.
// It cannot tell whether an alias is free or a destination banned.
func (p *Plan) DryRun(ctx context.Context, service link.Service, watcher Watcher) (Summary, error) {
	if err := p.checkDomain(service); err != nil {
		return Summary{}, err
	}
	check := func(_ context.Context, requests []link.Request) ([]Made, error) {
		made := make([]Made, len(requests))
		for i := range requests {
			made[i] = Made{Status: link.StatusActive, Err: p.check(&requests[i], service.Schemes)}
		}
		return made, nil
	}
	return p.process(ctx, true, check, func(int, []string) error { return nil }, watcher)
}

// checkDomain fails once where every row would.
func (p *Plan) checkDomain(service link.Service) error {
	if p.options.Domain == "" {
		return nil
	}
	site, err := link.NewSite(service.BaseURL)
	if err == nil {
		site.SetDomains(service.Domains)
		_, err = site.Domain(p.options.Domain)
	}
	return err
}

func (p *Plan) check(r *link.Request, schemes link.Schemes) error {
	_, err := link.CleanURL(r.LongURL, schemes)
	if err == nil && r.Alias != "" {
		_, err = link.CleanAlias(r.Alias)
	}
	if err == nil {
		_, err = link.CleanText("channel", r.Channel, link.MaxLabel)
	}
	if err == nil {
		_, err = link.CleanText("title", r.Title, link.MaxTitle)
	}
	if err == nil && !r.ExpiresAt.IsZero() && !r.ExpiresAt.After(p.now) {
		err = errRowExpiryPast.New()
	}
	return err
}

type sender func(context.Context, []link.Request) ([]Made, error)

// process sends the rows in batches, and passes each row's new cells to keep, in order.
func (p *Plan) process(ctx context.Context, reuses bool, send sender, keep func(row int, cells []string) error, watcher Watcher) (summary Summary, err error) {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan *batch, inFlight-1)
	_, aliases := p.layout.columns[fieldAlias]
	dispatch := func(b *batch) error {
		select {
		case queue <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
		group.Go(func() (err error) {
			if len(b.requests) > 0 {
				if b.made, err = send(ctx, b.requests); err != nil {
					return err
				}
			}
			close(b.done)
			return nil
		})
		if aliases {
			return b.wait(ctx) // of two rows with one alias, the first must win
		}
		return nil
	}
	group.Go(func() error {
		defer close(queue)
		return p.batches(reuses, dispatch)
	})
	group.Go(func() error {
		for b := range queue {
			if err := b.wait(ctx); err != nil {
				return err
			}
			for _, row := range b.rows {
				if err := keep(row.number, p.outcome(row, b, &summary, watcher)); err != nil {
					return err
				}
			}
			watcher.progress(summary.Rows)
		}
		return nil
	})
	err = group.Wait()
	return summary, err
}

func (b *batch) wait(ctx context.Context) error {
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *Plan) batches(reuses bool, dispatch func(*batch) error) error {
	each := max(len(p.options.Channels), 1)
	b := &batch{done: make(chan struct{})}
	for row, err := range p.table.Rows() {
		if err != nil {
			return err
		} else if !p.isData(row) {
			continue
		}
		requests, err := p.requests(row, reuses)
		size := 0
		if err == nil {
			r := &requests[0]
			if size = len(r.LongURL) + len(r.Alias) + len(r.Title) + len(r.Channel) + len(strings.Join(r.Tags, "")); size > 2*link.MaxURL {
				requests, err = nil, errRowTooLong.New(link.MaxTitle)
			}
		}
		b.rows, b.requests, b.bytes = append(b.rows, batchRow{row.Number, err}), append(b.requests, requests...), b.bytes+size*len(requests)
		if (len(b.rows)+1)*each > link.MaxBatch || b.bytes > batchBytes/2 {
			if err := dispatch(b); err != nil {
				return err
			}
			b = &batch{done: make(chan struct{}), requests: make([]link.Request, 0, len(b.requests))}
		}
	}
	return dispatch(b)
}

// outcome returns a row's new cells: a short URL for each channel, and an error.
func (p *Plan) outcome(row batchRow, b *batch, summary *Summary, watcher Watcher) []string {
	cells := make([]string, max(len(p.options.Channels), 1)+1)
	failure := row.err
	for i := 0; row.err == nil && i < len(cells)-1; i++ {
		made := b.made[0]
		switch b.made = b.made[1:]; {
		case made.Err != nil:
			failure = made.Err
		case made.Status != link.StatusActive:
			failure = errEarlierLinkStopped.New(made.ShortURL, string(made.Status))
		case made.Reused:
			cells[i] = made.ShortURL
			summary.Reused++
		default:
			cells[i] = made.ShortURL
			summary.Made++
		}
	}
	if summary.Rows++; failure != nil {
		summary.Failed++
		cells[len(cells)-1] = cause(failure)
		watcher.remark(Remark{Row: row.number, Text: cause(failure), Failed: true})
	}
	return cells
}

// newHeadings names the added columns so that none repeats a heading.
func (p *Plan) newHeadings(failures bool) (names []string) {
	for _, channel := range p.options.Channels {
		names = append(names, "short_url_"+channel)
	}
	if len(names) < 2 {
		names = []string{"short_url"}
	}
	if failures {
		names = append(names, "error")
	}
	for i, name := range names {
		for n := 2; headingIndex(p.layout.header, names[i]) >= 0; n++ {
			names[i] = fmt.Sprintf("%s_%d", name, n)
		}
	}
	return names
}
