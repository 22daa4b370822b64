package bulk

import (
	"cmp"
	"context"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
)

const (
	sampleLinks   = 3
	sampleLetters = 2000
)

// Review is what a run would do, as far as that can be told without making anything.
type Review struct {
	// Links is how many links the good rows ask for, and Bad counts the other rows.
	Links, Bad int
	Samples    []Sample
	// LinkForEachRow is set if identical rows get a link each.
	LinkForEachRow bool
}

// Sample is one of the first links that a sheet asks for.
type Sample struct {
	Row                            int
	LongURL, Alias, Channel, Title string
	ExternalID                     string
	Tags                           []string
	ExpiresAt                      time.Time
}

// Review checks every row, and refuses a sheet in which none is good.
func (p *Plan) Review(ctx context.Context, watcher Watcher) (*Review, error) {
	if p.Rows == 0 {
		return nil, errFileEmpty.New()
	}
	var first *fault.Error
	summary, err := p.DryRun(ctx, watcher.keepingFirstError(&first))
	if err != nil {
		return nil, err
	}
	if summary.Made == 0 {
		return nil, errNoGoodRow.New(first)
	}
	samples, err := p.samples(min(summary.Made, sampleLinks))
	return &Review{Links: summary.Made, Bad: summary.Failed, Samples: samples, LinkForEachRow: p.options.Distinct}, err
}

func (w Watcher) keepingFirstError(first **fault.Error) Watcher {
	return Watcher{Remark: func(r Remark) {
		*first = cmp.Or(*first, r.Err)
		w.remark(r)
	}}
}

func (p *Plan) samples(count int) (samples []Sample, err error) {
	for row, err := range p.table.Rows() {
		if err != nil {
			return nil, err
		}
		if !p.isData(row) {
			continue
		}
		requests, _ := p.requests(row) // a bad row has none
		for _, r := range requests {
			if p.check(&r, p.service.Schemes) != nil {
				continue
			}
			samples = append(samples, p.sampleOf(row.Number, &r))
			if len(samples) == count {
				return samples, nil
			}
		}
	}
	return samples, nil
}

func (p *Plan) sampleOf(row int, checked *link.Request) Sample {
	longURL, _ := link.CleanURL(checked.LongURL, p.service.Schemes)
	return Sample{
		Row:        row,
		LongURL:    abridged(longURL, sampleLetters),
		Alias:      strings.Clone(checked.Alias),
		Channel:    strings.Clone(checked.Channel),
		Title:      strings.Clone(checked.Title),
		ExternalID: strings.Clone(checked.ExternalID),
		Tags:       checked.Tags,
		ExpiresAt:  checked.ExpiresAt,
	}
}

// Review reads every row as Run would, and refuses a file that has rows but no good one.
func (im *Import) Review(ctx context.Context, watcher Watcher) (*Review, error) {
	service, err := im.backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	var first *fault.Error
	summary, err := im.runOn(ctx, importsNothing{im.backend, service.Schemes}, watcher.keepingFirstError(&first))
	if err != nil {
		return nil, err
	}
	if summary.Imported == 0 && first != nil {
		return nil, errNoGoodRow.New(first)
	}
	return &Review{Links: summary.Imported, Bad: summary.Failed}, nil
}

// importsNothing only checks each record's code and destination.
type importsNothing struct {
	Backend
	schemes link.Schemes
}

func (n importsNothing) Import(ctx context.Context, records []link.Record) ([]link.Imported, error) {
	results := make([]link.Imported, len(records))
	for i := range records {
		results[i].Err = n.check(&records[i])
	}
	return results, ctx.Err()
}

func (n importsNothing) check(r *link.Record) error {
	if r.Code == "" {
		return errRowWithoutShortURL.New()
	}
	if _, err := link.CleanAlias(r.Code); err != nil || r.Deleted {
		return err
	}
	_, err := link.CleanURL(r.LongURL, n.schemes)
	return err
}
