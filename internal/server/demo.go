package server

import (
	"context"

	"duan/internal/server/demo"
	"duan/internal/service/accounts"
)

func (n *node) fillIfDemo(ctx context.Context) error {
	if n.settings.Demo == nil {
		return nil
	}
	return demo.Fill(ctx, demo.Services{
		Admin: n.access.accounts.ActorOf(accounts.AdminID, accounts.Full), Links: n.linking.links, Transfer: n.linking.transfer,
		Clicks: n.visiting.clicks, Conversions: n.linking.conversions,
	}, *n.settings.Demo)
}
