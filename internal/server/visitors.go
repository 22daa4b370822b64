package server

import (
	"context"
	"errors"
	"time"

	"duan/internal/node/visitor"
	"duan/internal/service/stats"
)

// renewalTimeout lets a node whose store hangs go on changing its own keys.
const renewalTimeout = 30 * time.Second

// startDays opens the store's zone, and returns the keys for counting visitors. It keeps both up to date.
func (n *node) startDays(ctx context.Context) (_ *visitor.Keys, err error) {
	if n.zone, err = stats.OpenZone(ctx, n.store, n.settings.StatsZone, n.audit, n.now); err != nil {
		return nil, err
	}
	keys := visitor.NewKeys(n.store, n.now)
	renew := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
		defer cancel()
		err := n.zone.Refresh(ctx)
		return errors.Join(err, keys.Renew(ctx, n.zone.Location()))
	}
	if err := renew(ctx); err != nil {
		return nil, err
	}
	n.every(10*time.Second, "renewing the keys for counting visitors", renew)
	return keys, nil
}
