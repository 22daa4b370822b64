package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/testlab/cluster"
)

const (
	// longestMove only sizes the lists of latencies.
	longestMove = 2 * time.Hour
	// afterMove is how long the load goes on once the service has moved.
	afterMove = 10 * time.Second
)

// move is the scenario that moves the largest of -sizes while it serves a tenth of the design load.
func move(ctx context.Context, r rig) (found report, err error) {
	s, err := newStock(ctx, r, slices.Max(r.sizes), &found)
	if err != nil {
		return found, err
	}
	for _, engine := range chosenEngines(cluster.Postgres) {
		if err := moveTo(ctx, r, s, engine, &found); err != nil {
			return found, fmt.Errorf("%s: %w", engine, err)
		}
	}
	found.checked = "Every answer was 201 or 302, and the new store holds each link and each click once."
	return found, nil
}

func moveTo(ctx context.Context, r rig, s stock, engine cluster.Engine, found *report) (err error) {
	lab, err := newLab(r)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lab.Close()) }()
	server, err := lab.Start(ctx, engine)
	if err != nil {
		return err
	}
	target, err := server.NewStore(ctx)
	if err != nil {
		return err
	}
	// A store that has moved serves no more, so the stock is copied.
	r.dir = filepath.Join(r.dir, string(engine))
	if err := os.CopyFS(r.path("data"), os.DirFS(s.rig.path("data"))); err != nil {
		return err
	}
	d, err := startDuan(ctx, r)
	if err != nil {
		return err
	}
	defer d.close()
	if _, err := d.settle(ctx); err != nil {
		return err
	}
	if err := visitAll(ctx, d.origin(mainListener), s.sample(r.links)); err != nil {
		return err
	}
	if _, err := d.settle(ctx); err != nil {
		return err
	}
	want, err := d.totals(ctx)
	if err != nil {
		return err
	}
	added, err := moveUnderLoad(ctx, d, s, target, found)
	if err != nil {
		return d.Failure(err.Error())
	}
	d.rig.serveFlags = append([]string{"--store", target}, r.serveFlags...)
	if err := d.restart(ctx); err != nil {
		return err
	}
	want.links += added.links
	want.clicks += added.clicks
	stored, err := d.totals(ctx)
	if err == nil && stored != want {
		err = fmt.Errorf("the new store holds %+v, want %+v", stored, want)
	}
	return err
}

// moveUnderLoad returns the links and clicks that its load has added.
func moveUnderLoad(ctx context.Context, d *duan, s stock, target string, found *report) (added totals, err error) {
	r, address := d.rig, d.addresses[mainListener]
	visits := max(r.rate/10, visitsALink)
	random := rand.New(rand.NewPCG(1, 3))
	creates := createStream(d, visits/visitsALink, 2*s.links())
	cached := visitStream(r, address, s.sample(r.links))
	spread := streamOf(r, address, drawVisits(r, plannedVisits, func() made { return s.link(random.IntN(s.links())) }))
	spread.rate, cached.rate = creates.rate, visits-creates.rate

	group, running := errgroup.WithContext(ctx)
	moved := make(chan struct{})
	var seen [3]streamed
	for i, load := range []stream{creates, cached, spread} {
		load.until = moved
		group.Go(func() (err error) { seen[i], err = load.run(running, longestMove); return err })
	}
	var command finished
	group.Go(func() (err error) {
		defer close(moved)
		command, err = d.command(running, "copy", "--live", "--to", target)
		time.Sleep(afterMove)
		return err
	})
	if err := group.Wait(); err != nil {
		return added, err
	}
	memory, err := d.PeakMemory()
	found.note("%d links moved in %.0f s, with at most %.0f MB.\n%s",
		s.links(), command.elapsed.Seconds(), megabytes(memory), command.printed)
	all := slices.Sorted(slices.Values(slices.Concat(seen[1].latencies, seen[2].latencies)))
	found.note("  creates: %v\n  cached visits: %v\n  spread visits: %v\n  all visits: %v",
		seen[0], seen[1], seen[2], delays(all))
	return totals{links: seen[0].requests(), clicks: int64(len(all))}, err
}
