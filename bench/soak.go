package main

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	// The backlog is a sawtooth, since a busy node ships every half minute. So a
	// soak is cut into soakParts, and their peaks are compared.
	soakParts = 5
	// steadyMargin allows for peaks that differ by chance.
	steadyMargin = 1.15
)

// soak is the scenario in which wrk runs against the visitors' port for one long
// round, between two ordinary rounds of nginx.
func soak(ctx context.Context, r rig) (found report, err error) {
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	codes, err := seedAndWarm(ctx, d, publicListener)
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

	theirs := load{nginxOrigin, visitsScript, []string{plan}}
	before, err := measure(ctx, r, nginx, theirs)
	if err != nil {
		return found, err
	}
	ours, peaks, err := measureBacklog(ctx, d, load{d.origin(publicListener), visitsScript, []string{plan}})
	if err != nil {
		return found, err
	}
	after, err := measure(ctx, r, nginx, theirs)
	if err != nil {
		return found, err
	}
	found.nginx, found.duan = []round{before, after}, []round{ours}
	found.note("nginx: %.0f a second before, and %.0f after.", before.rate(), after.rate())
	found.note("Peak backlog in each %v: %v.", r.soak/soakParts, peaks)
	lost, err := d.metric(ctx, lostMetric)
	if err != nil {
		return found, err
	}
	if peaks.grow() || lost > 0 {
		found.note("The backlog GROWS, and %d clicks were lost.", lost)
	} else {
		found.note("The backlog does not grow.")
	}
	found.checked, err = checkClicks(ctx, d, int64(len(codes))+ours.requests)
	return found, err
}

// backlogPeaks is the journal's largest size in each part of a soak.
type backlogPeaks [soakParts]int64

func (p backlogPeaks) grow() bool {
	return float64(p[soakParts-1]) > steadyMargin*float64(slices.Max(p[:2]))
}

func (p backlogPeaks) String() string {
	var sizes []string
	for _, peak := range p {
		sizes = append(sizes, fmt.Sprintf("%.0f MB", megabytes(peak)))
	}
	return strings.Join(sizes, ", ")
}

// measureBacklog runs the long round, and looks at the backlog once a second.
func measureBacklog(ctx context.Context, d *duan, l load) (result round, peaks backlogPeaks, err error) {
	long := d.rig
	long.seconds = int(long.soak.Seconds())
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() (err error) { result, err = measure(ctx, long, d.process, l); return err })
	group.Go(func() error {
		start := time.Now()
		for elapsed := time.Duration(0); elapsed < long.soak; elapsed = time.Since(start) {
			backlog, err := d.metric(ctx, backlogMetric)
			if err != nil {
				return err
			}
			part := elapsed * soakParts / long.soak
			peaks[part] = max(peaks[part], backlog)
			time.Sleep(time.Second)
		}
		return nil
	})
	err = group.Wait()
	return result, peaks, err
}
