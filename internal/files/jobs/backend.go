package jobs

import (
	"context"
	"errors"

	"duan/internal/files"
	"duan/internal/link"
	"duan/internal/service/accounts"
)

// backend is a files.Backend within the server. It notes the links that pass through it, so that an erasure finds their job.
type backend struct {
	m     *Manager
	actor accounts.Actor
	jobID string
}

func (b backend) Describe(context.Context) (link.Service, error) { return b.m.links.Describe(), nil }

func (b backend) Lookup(ctx context.Context, shortURL string) (link.View, error) {
	view, err := b.m.links.Lookup(ctx, b.current(), shortURL)
	return view, errors.Join(err, b.m.noteLinks(b.jobID, shortURL))
}

func (b backend) LookupClicks(ctx context.Context, shortURLs []string) ([]link.Clicks, error) {
	clicks, err := b.m.query.LookupClicks(ctx, b.current(), shortURLs)
	return clicks, errors.Join(err, b.m.noteLinks(b.jobID, shortURLs...))
}

func (b backend) Create(ctx context.Context, requests []link.Request) ([]files.Made, error) {
	results, err := b.m.links.Create(ctx, b.current(), requests)
	made := make([]files.Made, len(results))
	shortURLs := make([]string, len(results))
	for i, r := range results {
		shortURLs[i] = r.Link.ShortURL
		made[i] = files.Made{
			ShortURL: r.Link.ShortURL, Status: r.Link.Status, Reused: r.Reused, Err: r.Err,
		}
	}
	return made, errors.Join(err, b.m.noteLinks(b.jobID, shortURLs...))
}

func (b backend) Import(ctx context.Context, records []link.Record) ([]link.Imported, error) {
	imported, err := b.m.transfer.Import(ctx, b.current(), records)
	shortURLs := make([]string, len(imported))
	for i, one := range imported {
		shortURLs[i] = one.ShortURL
	}
	return imported, errors.Join(err, b.m.noteLinks(b.jobID, shortURLs...))
}

// current returns the job's user as they are now, since they may have been removed.
func (b backend) current() accounts.Actor { return b.m.accounts.Current(b.actor) }

func (b backend) Sync(ctx context.Context, request link.Sync) (link.SyncResults, error) {
	results, err := b.m.Batch.Sync(ctx, b.current(), request)
	shortURLs := make([]string, len(results.Links))
	for i, one := range results.Links {
		shortURLs[i] = one.ShortURL
	}
	return results, errors.Join(err, b.m.noteLinks(b.jobID, shortURLs...))
}

var errSeenEnough = errors.New("the caller has seen enough")

func (b backend) Export(ctx context.Context, filter link.Filter, visit func(*link.Record) bool) error {
	err := b.m.transfer.Export(ctx, b.current(), filter, func(records []link.Record) error {
		for i := range records {
			if !visit(&records[i]) {
				return errSeenEnough
			}
		}
		return nil
	})
	if errors.Is(err, errSeenEnough) {
		return nil
	}
	return err
}
