package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/node/changelog"
	"duan/internal/node/clicks"
	"duan/internal/service/stats"
	"duan/internal/service/webhooks"
	"duan/internal/store/clicklog"
	"duan/internal/store/outbox"
)

// EventSettings are the settings of single clicks and webhooks.
type EventSettings struct {
	KeepClicks      Length   `placeholder:"LENGTH" help:"How long single clicks are kept, such as 30d. By default only their sums are."`
	WebhookNetworks []string `placeholder:"NETWORK" help:"Private and loopback networks that webhooks may reach, such as 10.0.0.0/8. By default, none."`
}

func (s EventSettings) checkEvents() error {
	if s.KeepClicks != 0 && time.Duration(s.KeepClicks) < time.Second {
		return errors.New("--keep-clicks must be at least 1s, or 0 to keep none")
	}
	_, err := s.webhookNetworks()
	return err
}

func (s EventSettings) webhookNetworks() (webhooks.Networks, error) {
	networks, err := clientip.ParseNetworks(s.WebhookNetworks)
	if err != nil {
		return nil, fmt.Errorf("--webhook-networks: %w", err)
	}
	return webhooks.Networks(networks), nil
}

// startOutbox comes before all that causes events, which must know from the start what
// webhooks want.
func (n *node) startOutbox(ctx context.Context) error {
	n.hooks = webhooks.NewRegistry(n.store)
	if err := n.feed.Follow(ctx, changelog.Webhooks, n.hooks.Refresh); err != nil {
		return err
	}
	n.clickLog = clicklog.New(n.store, n.now)
	n.clickEraser = stats.NewClickEraser(n.store, n.clickLog, n.now)
	n.outbox = outbox.New(outbox.Config{Store: n.store, IDOf: n.keys.ID, Awaited: n.hooks.Awaits, Now: n.now})
	n.reports.AnnounceTo(n.outbox)
	n.atClose("queueing events", n.outbox.Flush)
	n.every(250*time.Millisecond, "queueing events", n.outbox.Flush)
	n.every(2*time.Second, "queueing the events of a node that stopped", n.outbox.Recover)
	return nil
}

func (n *node) singleClicks() *clicks.Singles {
	return &clicks.Singles{
		Log:     n.clickLog,
		Keep:    time.Duration(n.settings.KeepClicks),
		Awaited: func() bool { return n.hooks.Awaits(outbox.LinkClicked) },
	}
}

func (n *node) startWebhooks(ctx context.Context) error {
	networks, err := n.settings.webhookNetworks()
	if err != nil {
		return err
	}
	keep := time.Duration(n.settings.KeepClicks)
	n.keptClicks = stats.NewKeptClicks(stats.KeptConfig{
		Store: n.store, Log: n.clickLog, Keep: keep, Links: n.links, Accounts: n.accounts, Site: n.site, Now: n.now,
	})
	n.webhooks = webhooks.New(webhooks.Config{
		Records: n.store, Registry: n.hooks, Feed: n.feed, Outbox: n.outbox, ClickLog: n.clickLog, Clicks: n.keptClicks,
		Links: n.links, Reports: n.reports, Audit: n.audit, Networks: networks, Log: n.log, Now: n.now,
	})
	if err := n.webhooks.PauseIfCopied(ctx); err != nil {
		return err
	}
	n.onClose(n.webhooks.Wait)
	n.every(500*time.Millisecond, "delivering to webhooks", n.webhooks.Deliver)
	n.every(min(cmp.Or(keep, time.Minute), time.Minute), "removing old clicks and events", n.webhooks.Trim)
	n.every(2*time.Second, "erasing kept clicks", n.clickEraser.Run)
	return nil
}
