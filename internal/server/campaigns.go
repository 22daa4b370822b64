package server

import (
	"context"
	"time"

	"duan/internal/service/campaigns"
	"duan/internal/service/shares"
)

func (n *node) startCampaigns(context.Context) error {
	n.campaigns = campaigns.New(n.store, n.accounts, n.links)
	n.shares = shares.New(shares.Config{
		Records: n.store, Accounts: n.accounts, Links: n.links, Campaigns: n.campaigns, Stats: n.stats,
		Audit: n.audit, Now: n.now,
	})
	n.every(time.Hour, "removing expired shares", n.shares.Trim)
	return nil
}
