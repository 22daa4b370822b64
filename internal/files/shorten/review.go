package shorten

import (
	"cmp"
	"context"
	"strings"
	"time"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/lib/sheet"
	"duan/internal/link"
)

const (
	sampleLinks   = 3
	sampleLetters = 2000
)

// DryRun checks each row as far as that can be done without making anything.
// It cannot tell whether an alias is free or a destination banned.
func (p *Plan) DryRun(ctx context.Context, watcher files.Watcher) (Summary, error) {
	r := p.newRun(p.newChecker(), watcher)
	err := r.do(ctx)
	if err == nil && p.matches != nil {
		err = cmp.Or(p.checkChanges(), p.sent.checkAgainst(p.matches.shortURLs()))
	}
	return r.summary, err
}

// Review is DryRun with samples. It refuses a sheet in which no row is good.
func (p *Plan) Review(ctx context.Context, watcher files.Watcher) (*files.Review, error) {
	if p.Rows == 0 {
		return nil, files.ErrFileEmpty.New()
	}
	var first *fault.Error
	checker := p.newChecker()
	r := p.newRun(checker, watcher.KeepingFirstError(&first))
	if err := r.do(ctx); err != nil {
		return nil, err
	}
	links := r.summary.Made + r.summary.Reused
	if links == 0 {
		return nil, files.ErrNoGoodRow.New(first)
	}
	return &files.Review{
		Links: links, Bad: r.summary.Failed, Samples: checker.samples, Existing: r.summary.Reused, Changes: p.Changes(),
		LinkForEachRow: p.source.options.Distinct || p.matches != nil,
	}, nil
}

// checker is the linker of a dry run. It keeps the first good links as samples.
type checker struct {
	service *service
	now     time.Time
	samples []files.Sample
	// slots is nil without a campaign.
	slots *slotReader
}

func (p *Plan) newChecker() *checker {
	c := &checker{service: p.service, now: p.source.now}
	if p.matches != nil {
		c.slots = &slotReader{slots: p.matches.slots}
	}
	return c
}

func (c *checker) prepare(_ *sheet.Row, w *wantedLink) {
	r := &w.request
	w.made = files.Made{Status: link.StatusActive, Err: c.service.check(r, c.now)}
	if c.slots != nil {
		slot := c.slots.next(w)
		w.made.Reused = slot != nil && slot.isFound()
		w.changed = slot != nil && slot.differs
	}
	if w.made.Err != nil || len(c.samples) == sampleLinks {
		return
	}
	longURL, _ := link.CleanURL(r.LongURL, c.service.settings.Schemes)
	c.samples = append(c.samples, files.Sample{
		Row:        w.row,
		LongURL:    files.Abridged(longURL, sampleLetters),
		Alias:      strings.Clone(r.Alias),
		Channel:    strings.Clone(r.Channel),
		Title:      strings.Clone(r.Title),
		ExternalID: strings.Clone(r.ExternalID),
		Tags:       r.Tags,
		ExpiresAt:  r.ExpiresAt,
	})
}

func (*checker) send(context.Context, []wantedLink, func(*fault.Error)) error { return nil }
