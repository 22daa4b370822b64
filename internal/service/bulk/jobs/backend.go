package jobs

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/bulk"
)

// backend is a bulk.Backend within the server.
type backend struct {
	m     *Manager
	actor accounts.Actor
}

func (b backend) Describe(context.Context) (link.Service, error) { return b.m.links.Describe(), nil }

func (b backend) Lookup(ctx context.Context, shortURL string) (link.View, error) {
	return b.m.links.Lookup(ctx, b.current(), shortURL)
}

func (b backend) LookupClicks(ctx context.Context, shortURLs []string) ([]link.Clicks, error) {
	return b.m.links.LookupClicks(ctx, b.current(), shortURLs)
}

func (b backend) Create(ctx context.Context, requests []link.Request) ([]bulk.Made, error) {
	results, err := b.m.links.Create(ctx, b.current(), requests)
	made := make([]bulk.Made, len(results))
	for i, r := range results {
		made[i] = bulk.Made{
			ShortURL: r.Link.ShortURL, Status: r.Link.Status, Campaign: r.Link.Campaign,
			Reused: r.Reused, Err: r.Err,
		}
	}
	return made, err
}

func (b backend) Import(ctx context.Context, records []link.Record) ([]link.Imported, error) {
	return b.m.links.Import(ctx, b.current(), records)
}

// current returns the job's user as they are now, since they may have been removed.
func (b backend) current() accounts.Actor { return b.m.accounts.Current(b.actor) }
