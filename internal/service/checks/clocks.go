package checks

import (
	"context"
	"maps"
	"sync"
	"time"

	"duan/internal/store"
)

const (
	// ExchangeEvery is how often each node on a shared store must call ExchangeClocks.
	ExchangeEvery = 10 * time.Second
	// clockTolerance is more than a write can take, so that a slow store is not taken for a wrong clock.
	clockTolerance = 2 * timeout
	// A node whose time has not changed for goneAfter has stopped.
	goneAfter    = time.Minute
	clocksRecord = "clocks"
)

// nodeTimes is the stored record: the time that each node last wrote, by its own clock.
type nodeTimes map[string]time.Time

// clocks is what this node has seen of the others' clocks.
type clocks struct {
	mu sync.Mutex
	// lastExchange is when the last exchange that worked began.
	lastExchange time.Time
	readings     map[string]reading
}

// reading is a time that a node wrote, when this node first saw it, and the least that their clocks differ by.
type reading struct {
	written, seen time.Time
	difference    time.Duration
}

// ExchangeClocks writes this node's time to the store, and reads the other nodes'.
func (s *Service) ExchangeClocks(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	began := s.config.Now()
	since, known := s.clocks.last()
	times, err := store.Modify(ctx, s.config.Store, store.KindSystem, clocksRecord, func(times *nodeTimes) error {
		kept := nodeTimes{}
		for node, written := range *times {
			old := known[node]
			if !written.Equal(old.written) || began.Sub(old.seen) < goneAfter {
				kept[node] = written
			}
		}
		kept[s.config.Node] = began.UTC()
		*times = kept
		return nil
	})
	if err != nil {
		return err
	}
	delete(times, s.config.Node)
	now := s.config.Now()
	readings := make(map[string]reading)
	for node, written := range times {
		if written.Equal(known[node].written) {
			readings[node] = known[node]
			continue
		}
		// It was written between the last exchange and now, so a right clock gives a time between those.
		readings[node] = reading{written: written, seen: now, difference: max(written.Sub(now), since.Sub(written))}
	}
	s.clocks.set(began, readings)
	return nil
}

func (c *clocks) last() (time.Time, map[string]reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lastExchange, maps.Clone(c.readings)
}

func (c *clocks) set(exchanged time.Time, readings map[string]reading) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastExchange, c.readings = exchanged, readings
}

// checkClocks is given the outcome of an exchange.
func (s *Service) checkClocks(err error) Check {
	if now := s.config.Now(); s.config.Created.Sub(now) > clockTolerance {
		return failed(noteClockBeforeStore.New(minute(now)))
	}
	if err != nil {
		return failed(noteNeedsStore.New())
	}
	_, readings := s.clocks.last()
	for node, r := range readings {
		if r.difference > clockTolerance {
			return failed(noteClocksDiffer.New(node, s.config.Node, int64(r.difference.Seconds())))
		}
	}
	if len(readings) == 0 {
		return passed(noteOneClock.New(minute(s.config.Now())))
	}
	return passed(noteClocksAgree.New())
}
