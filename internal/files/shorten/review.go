package shorten

import (
	"context"
	"strings"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

const (
	sampleLinks   = 3
	sampleLetters = 2000
)

// Review checks every row, and refuses a sheet in which none is good.
func (p *Plan) Review(ctx context.Context, watcher files.Watcher) (*files.Review, error) {
	if p.Rows == 0 {
		return nil, files.ErrFileEmpty.New()
	}
	var first *fault.Error
	summary, err := p.DryRun(ctx, watcher.KeepingFirstError(&first))
	if err != nil {
		return nil, err
	}
	if summary.Made == 0 {
		return nil, files.ErrNoGoodRow.New(first)
	}
	samples, err := p.samples(min(summary.Made, sampleLinks))
	return &files.Review{Links: summary.Made, Bad: summary.Failed, Samples: samples, LinkForEachRow: p.options.Distinct}, err
}

func (p *Plan) samples(count int) (samples []files.Sample, err error) {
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

func (p *Plan) sampleOf(row int, checked *link.Request) files.Sample {
	longURL, _ := link.CleanURL(checked.LongURL, p.service.Schemes)
	return files.Sample{
		Row:        row,
		LongURL:    files.Abridged(longURL, sampleLetters),
		Alias:      strings.Clone(checked.Alias),
		Channel:    strings.Clone(checked.Channel),
		Title:      strings.Clone(checked.Title),
		ExternalID: strings.Clone(checked.ExternalID),
		Tags:       checked.Tags,
		ExpiresAt:  checked.ExpiresAt,
	}
}
