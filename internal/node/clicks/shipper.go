package clicks

import (
	"bytes"
	"context"
	"errors"
	"os"
	"time"

	"duan/internal/store"
)

const (
	shipmentTimeout = 30 * time.Second
	shipmentGrace   = 10 * time.Second
	// shipmentBits is the low bits of a shipment's number, which count within a
	// part of a segment. partBits come next, and then the segment's number.
	shipmentBits = 24
	partBits     = 8
)

// shipper moves the journal into the store. One goroutine uses it at a time.
type shipper struct {
	journal  *journal
	overflow *overflow
	now      func() time.Time
	store    Store
	links    *Links
	singles  *Singles
	// onDamage is told of the clicks that a damaged segment has lost.
	onDamage func(path string, at time.Time, lost int64)
	// sender and sent are the last shipment that the store acknowledged.
	sender string
	sent   int64
}

// drain ships everything that was waiting when it was called.
func (s *shipper) drain(ctx context.Context) error {
	for {
		// Memory comes first, since it fills sooner and does not survive a crash.
		if err := s.drainOverflow(ctx); err != nil {
			return err
		}
		done, err := s.shipOldest(ctx)
		if done || err != nil {
			return err
		}
	}
}

func (s *shipper) drainOverflow(ctx context.Context) error {
	for {
		seg, last := s.overflow.oldest()
		if seg.size == 0 {
			return nil
		}
		if _, err := s.shipParts(ctx, seg, bytes.NewReader(seg.data), nil); err != nil {
			return err
		}
		s.overflow.removeOldest()
		if last {
			return nil
		}
	}
}

// shipOldest ships the journal's oldest segment and removes it. It reports whether no other waits.
func (s *shipper) shipOldest(ctx context.Context) (done bool, err error) {
	seg, last, found := s.journal.oldest()
	if !found {
		return true, nil
	}
	path := s.journal.path(seg)
	info, err := os.Stat(path)
	if errors.Is(err, os.ErrNotExist) {
		return last, s.journal.remove(seg)
	} else if err != nil {
		return false, err
	}
	lost, err := s.ship(ctx, seg, s.lostLinkFinderFor(ctx, seg, info.ModTime()))
	if err != nil {
		return false, err
	}
	if err := s.journal.remove(seg); err != nil {
		return false, err
	}
	if lost > 0 {
		s.onDamage(path, info.ModTime(), lost)
	}
	return last, nil
}

// ship ships a segment's file, and returns how many of its clicks damage has cost.
func (s *shipper) ship(ctx context.Context, seg segment, findLost lostLinkFinder) (lost int64, err error) {
	file, err := os.Open(s.journal.path(seg))
	if err != nil {
		return 0, err
	}
	defer file.Close()
	if seg.suffix == firstSuffix {
		return s.shipFirstFormat(ctx, seg, file, findLost)
	}
	return s.shipParts(ctx, seg, file, findLost)
}

// numbered returns a function that sends a sender's shipments, from the one after number.
func (s *shipper) numbered(ctx context.Context, sender string, number int64) func([]store.Count) error {
	return func(counts []store.Count) error {
		number++
		counts = withoutEmpty(counts)
		if len(counts) == 0 || sender == s.sender && number <= s.sent {
			return nil
		}
		err := s.send(ctx, store.Shipment{Sender: sender, Number: number, Counts: counts})
		if err == nil {
			s.sender, s.sent = sender, number
		}
		return err
	}
}

// send lets a shipment that is under way when ctx ends go on for a while. Cut off
// midway, it could leave locks in the store that hold up its own repeat.
func (s *shipper) send(ctx context.Context, shipment store.Shipment) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	sending, cancel := context.WithTimeout(context.WithoutCancel(ctx), shipmentTimeout)
	defer cancel()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(shipmentGrace, cancel) })()
	return s.store.AddCounts(sending, shipment)
}
