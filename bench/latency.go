package main

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

// latency is the scenario in which visits and creates arrive at the design's
// rates. nginx then gets the same visits, which shows the client's own share.
var latency = warmed(mainListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
	r := d.rig
	length := time.Duration(r.rounds*r.seconds) * time.Second
	visited, created, err := visitAndCreate(ctx, d, links, length)
	if err != nil {
		return 0, err
	}
	found.note("Visits: %v.", visited)
	found.note("Creates: %v.", created)

	_, settling := d.settle(ctx)
	nginx, origin, err := startNginx(ctx, r, links)
	if err != nil {
		return 0, err
	}
	defer nginx.Kill()
	floor, err := visitStream(r, origin[len("http://"):], links).run(ctx, length)
	if err == nil {
		found.note("The visits alone, on nginx: %v.", floor)
	}
	return visited.requests(), errors.Join(settling, err)
})

// visitAndCreate sends visits to cached links, and a tenth as many creates.
func visitAndCreate(
	ctx context.Context, d *duan, links []made, length time.Duration,
) (visited, created streamed, err error) {
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		visited, err = visitStream(d.rig, d.addresses[mainListener], links).run(running, length)
		return err
	})
	group.Go(func() (err error) {
		created, err = createStream(d, max(d.rig.rate/visitsALink, 1), len(links)).run(running, length)
		return err
	})
	err = group.Wait()
	return visited, created, err
}
