package main

import (
	"context"
	"errors"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// probePause is the time between a probe's clicks, and between its looks.
const probePause = 50 * time.Millisecond

// fresh is the scenario in which one link, which the load leaves alone, is
// clicked and watched while the others are visited at a fixed rate.
var fresh = warmed(mainListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
	r := d.rig
	if r.links < 2 {
		return 0, errors.New("-links must be at least 2")
	}
	visits, length := visitStream(r, d.addresses[mainListener], links[1:]), time.Duration(r.rounds*r.seconds)*time.Second
	var sent streamed
	var waits delays
	group, running := errgroup.WithContext(ctx)
	group.Go(func() (err error) { sent, err = visits.run(running, length); return err })
	group.Go(func() (err error) { waits, err = probe(running, d, links[0].code, length); return err })
	if err := group.Wait(); err != nil {
		return 0, err
	}
	found.note("Visits: %v.", sent)
	found.note("From a click until its statistics show it, over %d clicks: %v.", len(waits), waits)
	return int64(len(waits)) + sent.requests(), nil
})

// probe clicks a link for length, and returns how long each click took to show.
func probe(ctx context.Context, d *duan, code string, length time.Duration) (waits delays, err error) {
	path := "/links/" + code + "/stats"
	before, err := d.clicks(ctx, path)
	if err != nil {
		return nil, err
	}
	click := call{
		method: http.MethodGet, url: d.origin(mainListener) + "/" + code,
		header: http.Header{"User-Agent": {userAgent(0)}}, want: http.StatusFound,
	}
	var clicked []time.Time
	for start := time.Now(); time.Since(start) < length || len(waits) < len(clicked); time.Sleep(probePause) {
		if time.Since(start) > length+patience {
			return nil, errors.New("a click never showed")
		} else if time.Since(start) < length {
			clicked = append(clicked, time.Now())
			if _, _, err := click.do(ctx); err != nil {
				return nil, err
			}
		}
		shown, err := d.clicks(ctx, path)
		if err != nil {
			return nil, err
		}
		for len(waits) < min(len(clicked), int(shown-before)) {
			waits = append(waits, time.Since(clicked[len(waits)]))
		}
	}
	slices.Sort(waits)
	return waits, nil
}
