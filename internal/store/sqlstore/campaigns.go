package sqlstore

import (
	"context"

	"duan/internal/store"
)

// addToCampaigns indexes stored links by their campaigns.
func (s *Store) addToCampaigns(ctx context.Context, tx querier, rows []*store.Row) error {
	terms := make([]tagged, len(rows))
	for i, r := range rows {
		terms[i] = tagged{store.CampaignTerm(r.Campaign), r.Position()}
	}
	return s.insertTags(ctx, tx, terms)
}
