package shlink

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/query"
	"duan/internal/service/stats"
)

type overview struct {
	Visits struct {
		NonOrphan summary `json:"nonOrphanVisits"`
		// Orphan stays zero, as in a Shlink that is set not to track them. Clients fail without it.
		Orphan summary `json:"orphanVisits"`
	} `json:"visits"`
}

func (a *API) visitsOverview(ctx context.Context, c *call) error {
	report, err := a.services.Stats.OfGroup(ctx, c.actor, link.Filter{}, stats.Period{Interval: stats.Month})
	if err != nil {
		return err
	}
	var all overview
	all.Visits.NonOrphan = summaryOf(query.Visits{Clicks: report.Clicks, Bots: report.Bots})
	return answer(c, all)
}
