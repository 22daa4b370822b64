package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"strings"
	"time"
)

const batchRound = 200_000

// sized is a server on a large store, and the figures found so far.
type sized struct {
	*duan
	stock stock
	found *report
}

// sizeSteps are in an order in which none spoils the next.
var sizeSteps = []struct {
	name string
	run  func(sized, context.Context) error
}{
	{"cached", sized.cached}, {"spread", sized.spread}, {"singles", sized.singles}, {"batches", sized.batches},
}

// size is the scenario that measures the same things on stores of each size.
func size(ctx context.Context, r rig) (found report, err error) {
	for _, n := range r.sizes {
		log.Printf("  %d links", n)
		found.note("%d links", n)
		if err := measureSize(ctx, r, n, &found); err != nil {
			return found, fmt.Errorf("%d links: %w", n, err)
		}
	}
	found.checked = "Every answer was 201 or 302, and the store took every click."
	return found, nil
}

func measureSize(ctx context.Context, r rig, n int, found *report) (err error) {
	s := sized{found: found}
	if s.stock, err = newStock(ctx, r, n, found); err != nil {
		return err
	}
	start := time.Now()
	if s.duan, err = startDuan(ctx, s.stock.rig); err != nil {
		return err
	}
	defer s.close()
	if err := visitAll(ctx, s.origin(mainListener), []made{s.stock.link(n / 2)}); err != nil {
		return err
	}
	first := time.Since(start)
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	found.note("  After the start: a redirect in %.2f s, and idle after %.1f s.", first.Seconds(), time.Since(start).Seconds())
	for _, step := range sizeSteps {
		if slices.Contains(strings.Split(r.steps, ","), step.name) {
			if err := step.run(s, ctx); err != nil {
				return fmt.Errorf("%s: %w", step.name, err)
			}
		}
	}
	return s.stop()
}

func (s sized) cached(ctx context.Context) error {
	links := s.stock.sample(s.rig.links)
	if err := s.warm(ctx, mainListener, links); err != nil {
		return err
	}
	c, err := newContest(ctx, s.duan, links)
	if err != nil {
		return err
	}
	defer c.nginx.Kill()
	theirs, ours, err := c.takeTurns(ctx, mainListener)
	if err == nil {
		share := median(ours, round.rate) / median(theirs, round.rate)
		s.found.note("  Cached redirects: %s; %.2f of nginx's %s.", summarise(ours), share, summarise(theirs))
	}
	return err
}

// spread visits every link with the same chance, in one long round.
func (s sized) spread(ctx context.Context) error {
	long := s.rig
	long.seconds = int(long.spread.Seconds())
	visits, err := s.stock.spreadLoad(long, s.origin(mainListener))
	if err != nil {
		return err
	}
	loadsBefore, err := s.metric(ctx, loadsMetric)
	if err != nil {
		return err
	}
	result, peaks, err := measureBacklog(ctx, s.duan, long, visits)
	if err != nil {
		return err
	}
	loads, err := s.metric(ctx, loadsMetric)
	if err := errors.Join(err, s.await(ctx, backlogMetric, 0, patience), s.await(ctx, lostMetric, 0, 0)); err != nil {
		return err
	}
	filters, err := s.metric(ctx, "duan_filter_bytes")
	s.found.note("  Visits spread evenly, %d%% uncached: %s; peak backlogs %v.", 100*(loads-loadsBefore)/result.requests, summarise([]round{result}), peaks)
	s.found.note("  Peak memory with a full cache: %.0f MB, of which the filters %.0f MB.", megabytes(result.peakMemory), megabytes(filters))
	return err
}

func (s sized) singles(ctx context.Context) error {
	rounds, err := createRounds(ctx, s.duan)
	if err == nil {
		s.found.note("  Single creates with --reuse always: %s; peak memory %.0f MB.", summarise(rounds), megabytes(rounds[len(rounds)-1].peakMemory))
	}
	return err
}

func (s sized) batches(ctx context.Context) error {
	s.rig.serveFlags = append(slices.Clip(s.rig.serveFlags), "--reuse", "never")
	s.fields = `,"campaign":"again","channel":"sms"` // The store has each id already.
	if err := s.restart(ctx); err != nil {
		return err
	}
	if _, err := s.settle(ctx); err != nil {
		return err
	}
	rounds := make([]round, s.rig.rounds)
	for i := range rounds {
		before, err := s.CPUTime()
		start := time.Now()
		if err := errors.Join(err, s.createBatches(ctx, 0, batchRound, func(made) {})); err != nil {
			return err
		}
		rounds[i] = round{requests: batchRound, elapsed: time.Since(start)}
		after, err := s.settle(ctx)
		if rounds[i].serverCPU = after - before; err != nil {
			return err
		}
	}
	s.found.note("  Creates in batches with --reuse never: %s.", summarise(rounds))
	return nil
}
