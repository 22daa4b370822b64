package main

import (
	"context"
	"fmt"
)

// redirects returns the scenario in which nginx and one of duan's listeners take
// turns at the same visits.
func redirects(l listener) func(context.Context, rig) (report, error) {
	return func(ctx context.Context, r rig) (found report, err error) {
		d, err := startDuan(ctx, r)
		if err != nil {
			return found, err
		}
		defer d.close()
		codes, err := seedAndWarm(ctx, d, l)
		if err != nil {
			return found, err
		}
		plan, err := planVisits(r, codes)
		if err != nil {
			return found, err
		}
		nginx, nginxOrigin, err := startNginx(ctx, r, codes)
		if err != nil {
			return found, err
		}
		defer nginx.kill()
		if err := visitAll(ctx, nginxOrigin, codes[:1]); err != nil {
			return found, err
		}

		for range r.rounds {
			theirs, err := measure(ctx, r, nginx, load{nginxOrigin, visitsScript, []string{plan}})
			if err != nil {
				return found, err
			}
			ours, err := measure(ctx, r, d.process, load{d.origin(l), visitsScript, []string{plan}})
			if err != nil {
				return found, err
			}
			found.nginx, found.duan = append(found.nginx, theirs), append(found.duan, ours)
		}
		found.checked, err = checkClicks(ctx, d, int64(len(codes))+answered(found.duan))
		return found, err
	}
}

// seedAndWarm makes the links and visits each once. It restarts in between, so
// that the peak memory is that of serving.
func seedAndWarm(ctx context.Context, d *duan, l listener) ([]string, error) {
	codes, err := d.seed(ctx, d.rig.links)
	if err != nil {
		return nil, err
	}
	if err := d.restart(ctx); err != nil {
		return nil, err
	}
	if err := visitAll(ctx, d.origin(l), codes); err != nil {
		return nil, err
	}
	_, err = d.settle(ctx)
	return codes, err
}

// checkClicks compares three counts: the redirects that clients received, those
// that duan says it served, and the clicks in its store after a clean stop.
func checkClicks(ctx context.Context, d *duan, received int64) (string, error) {
	served, err := d.metric(ctx, redirectsMetric)
	if err != nil {
		return "", err
	}
	if err := d.restart(ctx); err != nil {
		return "", err
	}
	stored, err := d.totals(ctx)
	if err != nil {
		return "", err
	}
	counts := fmt.Sprintf("%d clicks and %d bots stored, %d redirects served, %d received",
		stored.clicks, stored.bots, served, received)
	if stored.clicks+stored.bots != served || !d.rig.accountsFor(received, served) {
		return "", fmt.Errorf("the counts disagree: %s", counts)
	}
	return "Counts agree: " + counts + ".", nil
}
