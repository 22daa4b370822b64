package main

import (
	"context"
	"fmt"
)

const connectionLinks = 1000

// connections is the scenario in which each visit comes on a new connection without TLS.
func connections(ctx context.Context, r rig) (found report, err error) {
	r.links = connectionLinks
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	links, err := d.seedAndWarm(ctx, mainListener)
	if err != nil {
		return found, err
	}
	err = compareConnections(ctx, d, links, &found)
	found.checked = "Every answer was a redirect."
	return found, err
}

func compareConnections(ctx context.Context, d *duan, links []made, found *report) error {
	plan, err := planVisits(d.rig, zipfVisits(d.rig, links))
	if err != nil {
		return err
	}
	nginx, nginxOrigin, err := startNginx(ctx, d.rig, links)
	if err != nil {
		return err
	}
	defer nginx.Kill()
	closing := func(origin string) func() load {
		return func() load { return load{origin, visitsScript, []string{plan, "Connection: close"}} }
	}
	theirs := &entrant{server: &duan{process: nginx}, nextLoad: closing(nginxOrigin)}
	ours := &entrant{server: d, nextLoad: closing(d.origin(mainListener))}
	if err := alternate(ctx, d.rig, []*entrant{theirs, ours}); err != nil {
		return fmt.Errorf("%s: %w", d.rig.scheme(), err)
	}
	found.note("%s\n  nginx: %s\n  duan: %s\n  nginx's CPU over duan's: %s", d.rig.scheme(),
		summarise(theirs.rounds), summarise(ours.rounds), ratios(theirs.rounds, ours.rounds, round.microsEach))
	return nil
}
