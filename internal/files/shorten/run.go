package shorten

import (
	"context"
	"io"
	"strings"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"duan/internal/files"
	"duan/internal/files/layout"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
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
	// Outside counts the reused links that are not in the run's campaign.
	Outside int `json:"outside,omitempty"`
}

// batch is some rows on their way to the service. made is set before done closes.
type batch struct {
	rows     []batchRow
	requests []link.Request
	// holds has an item for each channel of each row, and requestHolds for each request.
	holds, requestHolds []held
	bytes               int
	made                []files.Made
	done                chan struct{}
}

// batchRow has an error, or else the batch's next requests, one for each channel.
type batchRow struct {
	number int
	err    error
	// oddity is a doubt about a row that gets its links all the same.
	oddity fault.Note
}

// Run makes the links, and then writes the sheet with them to out. If it is cut
// short, running it again makes no link twice.
func (p *Plan) Run(ctx context.Context, out io.Writer, watcher files.Watcher) (summary Summary, err error) {
	spooled, err := files.NewSpool(p.scratch)
	if err != nil {
		return summary, err
	}
	defer spooled.Close()
	var answered atomic.Int64
	waiting := func(why *fault.Error) {
		watcher.TellWaiting(files.WaitNote(why, p.Rows*len(p.results.links)-int(answered.Load())))
	}
	send := func(ctx context.Context, b *batch) ([]files.Made, error) {
		defer answered.Add(int64(len(b.holds)))
		return p.keepOrCreate(ctx, b.requests, b.requestHolds, func(requests []link.Request) ([]files.Made, error) {
			return files.Persist(ctx, waiting, func() ([]files.Made, error) { return p.backend.Create(ctx, requests) })
		})
	}
	if summary, err = p.process(ctx, send, spooled.Add, watcher); err != nil {
		return summary, err
	}
	additions := p.additions(summary.Failed > 0)
	headings := additions.Headings()
	return summary, p.table.Extend(out, additions, func(row int) ([]string, error) {
		if row == p.layout.Header.Number {
			return headings, nil
		}
		cells, err := spooled.Take(row)
		if err == nil {
			err = ctx.Err()
		}
		return cells[:min(len(cells), len(headings))], err
	})
}

// DryRun checks each row as far as that can be done without making anything.
// It cannot tell whether an alias is free or a destination banned.
func (p *Plan) DryRun(ctx context.Context, watcher files.Watcher) (Summary, error) {
	check := func(_ context.Context, b *batch) ([]files.Made, error) {
		made := make([]files.Made, len(b.requests))
		for i := range b.requests {
			made[i] = files.Made{Status: link.StatusActive, Campaign: p.campaign}
			made[i].Err = p.check(&b.requests[i], p.service.Schemes)
		}
		return made, nil
	}
	return p.process(ctx, check, func(int, []string) error { return nil }, watcher)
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

type sender func(context.Context, *batch) ([]files.Made, error)

// process sends the rows in batches, and passes each row's new cells to keep, in order.
func (p *Plan) process(ctx context.Context, send sender, keep func(row int, cells []string) error, watcher files.Watcher) (summary Summary, err error) {
	group, ctx := errgroup.WithContext(ctx)
	queue := make(chan *batch, inFlight-1)
	_, aliases := p.layout.Columns[layout.Alias]
	// A batch counts as soon as it is answered, though an earlier one may be waiting.
	var watching sync.Mutex
	rowsDone := 0
	count := func(b *batch) {
		watching.Lock()
		defer watching.Unlock()
		rowsDone += len(b.rows)
		watcher.TellProgress(rowsDone)
	}
	inTurn := files.Watcher{Word: watcher.Word, Remark: func(r files.Remark) {
		watching.Lock()
		defer watching.Unlock()
		watcher.TellRemark(r)
	}}
	dispatch := func(b *batch) error {
		select {
		case queue <- b:
		case <-ctx.Done():
			return ctx.Err()
		}
		group.Go(func() (err error) {
			if len(b.requests) > 0 {
				if b.made, err = send(ctx, b); err != nil {
					return err
				}
			}
			count(b)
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
		return p.batches(dispatch)
	})
	group.Go(func() error {
		for b := range queue {
			if err := b.wait(ctx); err != nil {
				return err
			}
			for _, row := range b.rows {
				if err := keep(row.number, p.outcome(row, b, &summary, inTurn)); err != nil {
					return err
				}
			}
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

func (p *Plan) batches(dispatch func(*batch) error) error {
	each := max(len(p.options.Channels), 1)
	holdings := p.newHoldings()
	b := &batch{done: make(chan struct{})}
	for row, err := range p.table.Rows() {
		if err != nil {
			return err
		} else if !p.isData(row) {
			continue
		}
		requests, err := p.requests(row)
		size := 0
		if err == nil {
			if size = sizeOf(&requests[0]); size > 2*link.MaxURL {
				requests, err = nil, errRowTooLong.New(link.MaxTitle)
			}
		}
		sent := batchRow{number: row.Number, err: err}
		if err == nil {
			sent.oddity = p.oddity(row, &requests[0])
		}
		b.rows = append(b.rows, sent)
		b.requests = append(b.requests, requests...)
		b.holds = holdings.appendRow(b.holds, row)
		b.requestHolds = append(b.requestHolds, b.holds[len(b.holds)-len(requests):]...)
		// A request's texts are parts of its row's, and so keep all of that in memory.
		b.bytes += max(size*len(requests), row.Memory()/2)
		if (len(b.rows)+1)*each > link.MaxBatch || b.bytes > files.BatchBytes/2 {
			// Once it is dispatched, b belongs to other goroutines.
			next := &batch{
				done:         make(chan struct{}),
				requests:     make([]link.Request, 0, len(b.requests)),
				holds:        make([]held, 0, len(b.holds)),
				requestHolds: make([]held, 0, len(b.requests)),
			}
			if err := dispatch(b); err != nil {
				return err
			}
			b = next
		}
	}
	return dispatch(b)
}

// sizeOf returns the bytes of a request's texts.
func sizeOf(r *link.Request) int {
	labels := len(r.Channel) + len(r.Campaign) + len(r.ExternalID) + len(strings.Join(r.Tags, ""))
	return len(r.LongURL) + len(r.Alias) + len(r.Title) + labels
}

// oddity returns a doubt about a row that gets its links, or the zero note.
func (p *Plan) oddity(row *sheet.Row, r *link.Request) fault.Note {
	if _, hasIDs := p.layout.Columns[layout.ExternalID]; hasIDs && r.ExternalID == "" {
		return noteRowWithoutID.New()
	}
	if p.template != nil {
		return p.template.oddity(row)
	}
	return fault.Note{}
}

// outcome returns a row's new cells: a short URL for each channel, and an error.
func (p *Plan) outcome(row batchRow, b *batch, summary *Summary, watcher files.Watcher) []string {
	channels := len(p.results.links)
	cells := make([]string, channels+1)
	holds := b.holds[:channels]
	b.holds = b.holds[channels:]
	failure := row.err
	var notes []fault.Note
	if !row.oddity.IsZero() {
		notes = append(notes, row.oddity)
	}
	for i := 0; row.err == nil && i < channels; i++ {
		made := b.made[0]
		b.made = b.made[1:]
		switch {
		case made.Err != nil:
			failure = made.Err
			continue
		case made.Status == link.StatusDeleted:
			failure = errEarlierLinkDeleted.New(made.ShortURL)
			continue
		case !made.Status.Live():
			failure = errEarlierLinkStopped.New(made.ShortURL, string(made.Status))
			continue
		case made.Reused:
			summary.Reused++
		default:
			summary.Made++
		}
		cells[i] = made.ShortURL
		if p.campaign != "" && made.Campaign != p.campaign {
			summary.Outside++
			notes = append(notes, noteOutsideCampaign.New(made.ShortURL))
		}
		if had := holds[i].shortURL; made.Differs {
			notes = append(notes, noteLinkKept.New(had))
		} else if had != "" && made.ShortURL != "" && had != made.ShortURL && !made.Renewed {
			notes = append(notes, noteLinkChanged.New(had, made.ShortURL))
		}
	}
	summary.Rows++
	if len(notes) > 0 {
		watcher.TellRemark(files.Remark{Row: row.number, Notes: notes})
	}
	if failure != nil {
		summary.Failed++
		why := withLostLinks(fault.Explain(failure), holds, cells)
		cells[channels] = p.errorCell(why, watcher.Word)
		watcher.TellRemark(files.Remark{Row: row.number, Err: why})
	}
	return cells
}

// errorCell words an error for the result. It stays in English where the file's
// encoding lacks the reader's characters.
func (p *Plan) errorCell(why *fault.Error, word files.Wording) string {
	if word != nil && p.table.CanHold(word(why)) {
		return word(why)
	}
	return why.Error()
}

// withLostLinks has a row's error name the links that are gone from its cells.
func withLostLinks(why *fault.Error, holds []held, cells []string) *fault.Error {
	for i, had := range holds {
		if had.shortURL != "" && cells[i] == "" && !strings.Contains(why.Error(), had.shortURL) {
			why = errRowHadLink.New(why, had.shortURL)
		}
	}
	return why
}
