package importer

import (
	"context"

	"duan/internal/files"
	"duan/internal/lib/fault"
	"duan/internal/link"
)

// Review reads every row as Run would, and refuses a file that has rows but no good one.
func (im *Import) Review(ctx context.Context, watcher files.Watcher) (*files.Review, error) {
	service, err := im.backend.Describe(ctx)
	if err != nil {
		return nil, err
	}
	var first *fault.Error
	summary, err := im.runOn(ctx, importsNothing{im.backend, service.Schemes}, watcher.KeepingFirstError(&first))
	if err != nil {
		return nil, err
	}
	if summary.Imported == 0 && first != nil {
		return nil, files.ErrNoGoodRow.New(first)
	}
	return &files.Review{Links: summary.Imported, Bad: summary.Failed}, nil
}

// importsNothing only checks each record's code and destination.
type importsNothing struct {
	files.Backend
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
