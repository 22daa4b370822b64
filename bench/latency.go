package main

import (
	"context"
	"errors"
	"time"

	"golang.org/x/sync/errgroup"
)

// latency is the scenario in which visits and creates arrive at the design's
// rates. nginx then gets the same visits, which shows the client's own share.
var latency = warmed(publicListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
	r := d.rig
	length := time.Duration(r.rounds*r.seconds) * time.Second
	var visited, created streamed
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) {
		visited, err = visitStream(r, d.addresses[publicListener], links).run(running, length)
		return err
	})
	group.Go(func() (err error) {
		created, err = createStream(d, max(r.rate/visitsALink, 1), len(links)).run(running, length)
		return err
	})
	if err := group.Wait(); err != nil {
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
