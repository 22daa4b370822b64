package campaigns

import (
	"context"
	"hash/maphash"
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// maxClickers bounds the memory of Unclicked to about 40 MB.
const maxClickers = 2_000_000

// Unclicked exports the links of the people who clicked none of theirs. Links
// with the same external id are one person's. Deleted links are left out.
func (s *Service) Unclicked(ctx context.Context, actor accounts.Actor, c *Campaign, write func([]link.Record) error) error {
	seed := maphash.MakeSeed()
	clickers := make(map[uint64]bool)
	filter := c.Filter()
	filter.Clicked = link.WasClicked
	err := s.query.Walk(ctx, actor, filter, func(rows []*store.Row) error {
		for _, row := range rows {
			if row.ExternalID != "" {
				clickers[maphash.String(seed, row.ExternalID)] = true
			}
		}
		if len(clickers) > maxClickers {
			return errTooManyClickers.New(maxClickers)
		}
		return nil
	})
	if err != nil {
		return err
	}
	filter.Clicked = link.NotClicked
	return s.transfer.Export(ctx, actor, filter, func(records []link.Record) error {
		return write(slices.DeleteFunc(records, func(r link.Record) bool {
			return r.Deleted || clickers[maphash.String(seed, r.ExternalID)]
		}))
	})
}
