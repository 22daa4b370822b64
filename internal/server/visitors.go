package server

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/node/visitor"
	"duan/internal/service/stats"
)

// renewalTimeout lets a node whose store hangs go on changing its own keys.
const renewalTimeout = 30 * time.Second

// startDays gives the store this node's zone for statistics, and returns the keys for
// counting visitors, which it keeps up to date.
func (n *node) startDays(ctx context.Context) (*visitor.Keys, error) {
	own := n.settings.StatsZone
	replaced, err := stats.SetZone(ctx, n.store, own, n.now())
	if err != nil {
		return nil, fmt.Errorf("--stats-zone: %w", err)
	}
	if replaced != "" {
		n.log.Warn("--stats-zone has changed for every node; days that are merged already keep their zone",
			"from", replaced, "to", own)
	}
	keys := visitor.NewKeys(n.store, n.now)
	zone := time.UTC
	complaint := rate.Sometimes{Interval: time.Hour}
	renew := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
		defer cancel()
		stored, err := stats.Zone(ctx, n.store)
		if err == nil {
			zone = stored
		}
		if err == nil && zone.String() != own {
			complaint.Do(func() {
				n.log.Warn("a node with another --stats-zone started later, and its zone holds; give all nodes the same",
					"here", own, "store", zone.String())
			})
		}
		return errors.Join(err, keys.Renew(ctx, zone))
	}
	if err := renew(ctx); err != nil {
		return nil, err
	}
	n.every(time.Minute, "renewing the keys for counting visitors", renew)
	return keys, nil
}
