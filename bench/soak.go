package main

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"
)

// soak is the scenario in which wrk runs against the visitors' port for one long
// round, between two ordinary rounds of nginx.
var soak = warmed(publicListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
	c, err := newContest(ctx, d, links)
	if err != nil {
		return 0, err
	}
	defer c.nginx.Kill()
	before, err := c.nginxRound(ctx)
	if err != nil {
		return 0, err
	}
	long := d.rig
	long.seconds = int(long.soak.Seconds())
	ours, backlog, err := measureBacklog(ctx, d, long, visitLoad(d.origin(publicListener), c.plan))
	if err != nil {
		return 0, err
	}
	after, err := c.nginxRound(ctx)
	if err != nil {
		return 0, err
	}
	found.nginx, found.duan = []round{before, after}, []round{ours}
	found.note("nginx: %.0f a second before, and %.0f after.", before.rate(), after.rate())
	found.note("Peak backlog in each %v: %v: %s.", long.soak/parts, backlog, backlog.verdict(0))
	return ours.requests, nil
})

// measureBacklog runs one round, and watches the click journal meanwhile.
func measureBacklog(ctx context.Context, d *duan, r rig, l load) (result round, backlog peaks, err error) {
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { result, err = measure(ctx, r, d.process, l); return err })
	group.Go(func() (err error) {
		backlog, err = watch(time.Duration(r.seconds)*time.Second, func() (int64, error) { return d.metric(ctx, backlogMetric) })
		return err
	})
	err = group.Wait()
	return result, backlog, err
}
