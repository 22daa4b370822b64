package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"duan/internal/store/ledger"

	"duan/internal/lib/clientip"
	"duan/internal/node/changelog"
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

// events is where things that happen are queued for webhooks and the feed of clicks.
type events struct {
	hooks       *webhooks.Registry
	outbox      *outbox.Outbox
	ledger      *ledger.Ledger
	clickLog    *clicklog.Log
	clickEraser *stats.ClickEraser
}

func startEvents(ctx context.Context, b base) (*events, error) {
	e := &events{hooks: webhooks.NewRegistry(b.store), clickLog: clicklog.New(b.store, b.now)}
	if err := b.feed.Follow(ctx, changelog.Webhooks, e.hooks.Refresh); err != nil {
		return nil, err
	}
	e.clickEraser = stats.NewClickEraser(b.store, e.clickLog, b.now)
	e.ledger = ledger.New(b.store, b.secret.Derive("orders"))
	e.outbox = outbox.New(outbox.Config{Store: b.store, Ledger: e.ledger, IDOf: b.keys.ID, Awaited: e.hooks.Awaits, Now: b.now})
	b.tryOnClose("queueing events", e.outbox.Flush)
	b.every(250*time.Millisecond, "queueing events", e.outbox.Flush)
	b.every(2*time.Second, "queueing the events of a node that stopped", e.outbox.Recover)
	b.every(2*time.Second, "erasing kept clicks", e.clickEraser.Run)
	return e, nil
}
