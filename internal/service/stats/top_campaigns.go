package stats

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

// TopCampaigns returns the names of the campaigns whose matching links had the most clicks in a period.
func (s *Service) TopCampaigns(ctx context.Context, actor accounts.Actor, group link.Filter, period Period, limit int) ([]string, error) {
	chosen, err := s.selection(ctx, actor, group, period)
	if err != nil {
		return nil, err
	}
	clicks := make(map[string]int64)
	add := func(campaigns map[store.Subject]string) error {
		if len(campaigns) == 0 {
			return nil
		}
		return s.Store.ReadCounts(ctx, slices.Collect(maps.Keys(campaigns)), chosen.Span, func(c store.Count) {
			clicks[campaigns[c.Subject]] += c.Clicks
		})
	}
	if group.OnlyGroups() {
		err = s.walkCampaignParts(ctx, chosen, add)
	} else {
		err = s.Query.Walk(ctx, actor, group, func(rows []*store.Row) error {
			campaigns := make(map[store.Subject]string)
			for _, row := range rows {
				campaigns[store.LinkSubject(row.ID)] = row.Campaign
			}
			return add(campaigns)
		})
	}
	maps.DeleteFunc(clicks, func(name string, count int64) bool { return name == "" || count == 0 })
	names := slices.SortedFunc(maps.Keys(clicks), func(a, b string) int {
		return cmp.Or(cmp.Compare(clicks[b], clicks[a]), cmp.Compare(a, b))
	})
	return names[:min(len(names), limit)], err
}

// walkCampaignParts passes the selection's parts of campaigns to visit, a page at a time, with their names.
func (s *Service) walkCampaignParts(ctx context.Context, chosen selection, visit func(map[store.Subject]string) error) error {
	query := store.PartQuery{Owner: chosen.owners.Only(), Name: chosen.campaign, Limit: 500}
	for {
		parts, err := s.Store.CampaignParts(ctx, query)
		if err != nil {
			return err
		}
		campaigns := make(map[store.Subject]string)
		for _, part := range parts {
			if chosen.owners.Has(part.Owner) && (chosen.channel == "" || part.Channel == chosen.channel) {
				campaigns[part.Key().Subject()] = part.Name
			}
			query.After = part.PartPlace
		}
		if err := visit(campaigns); err != nil || len(parts) < query.Limit {
			return err
		}
	}
}
