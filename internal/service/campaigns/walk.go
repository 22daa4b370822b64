package campaigns

import (
	"context"
	"hash/maphash"

	"duan/internal/link"
	"duan/internal/store/ledger"

	"golang.org/x/sync/errgroup"

	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// totalsAhead is how many pages of links may wait for their clicks.
const totalsAhead = 4

// linkTotal is what one link has come to.
type linkTotal struct {
	tally.Total
	link.Sales
}

// walk passes each link of a campaign to visit with its clicks and sales, newest first. It reads
// the next links while it reads the clicks of the last.
func (s *Service) walk(ctx context.Context, actor accounts.Actor, c *Campaign, visit func(*store.Row, linkTotal) error) error {
	group, ctx := errgroup.WithContext(ctx)
	pages := make(chan []*store.Row, totalsAhead)
	group.Go(func() error {
		defer close(pages)
		return s.query.Walk(ctx, actor, c.Filter(), func(rows []*store.Row) error {
			select {
			case pages <- rows:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	group.Go(func() error {
		for rows := range pages {
			totals, err := s.store.Totals(ctx, store.IDs(rows))
			if err != nil {
				return err
			}
			sales := make([]ledger.Total, len(rows))
			if c.HasSales() {
				if sales, err = ledger.LinkTotals(ctx, s.store, store.IDs(rows)); err != nil {
					return err
				}
			}
			for i, row := range rows {
				if err := visit(row, linkTotal{totals[i], sales[i].Sales}); err != nil {
					return err
				}
			}
		}
		return nil
	})
	return group.Wait()
}

// personOf returns a hash that the links of one person share. A link with no id is a person of its own.
func personOf(seed maphash.Seed, row *store.Row) uint64 {
	if row.ExternalID == "" {
		return ^maphash.String(seed, string(row.ID))
	}
	return maphash.String(seed, row.ExternalID)
}
