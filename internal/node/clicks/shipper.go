package clicks

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"time"

	"duan/internal/lib/yield"
	"duan/internal/store"
)

const (
	shipmentTimeout = 30 * time.Second
	shipmentGrace   = 10 * time.Second
	// shipmentBits is the part of a shipment's number that counts within its segment.
	shipmentBits = 24
)

// shipper moves the journal into the store. One goroutine uses it at a time.
type shipper struct {
	journal *journal
	counts  store.Counts
	// sender and sent are the last shipment that the store acknowledged.
	sender string
	sent   int64
}

// drain ships everything that was in the journal when it was called.
func (s *shipper) drain(ctx context.Context) error {
	for {
		next, last, found := s.journal.oldest()
		if !found {
			return nil
		}
		if err := s.ship(ctx, next); err != nil {
			return err
		}
		if err := s.journal.remove(next); err != nil || last {
			return err
		}
	}
}

func (s *shipper) ship(ctx context.Context, seg segment) error {
	file, err := os.Open(s.journal.path(seg))
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	number := seg.number << shipmentBits
	return sumSegment(file, func(counts []store.Count) error {
		if number++; seg.sender == s.sender && number <= s.sent {
			return nil
		}
		err := s.send(ctx, store.Shipment{Sender: seg.sender, Number: number, Counts: counts})
		if err == nil {
			s.sender, s.sent = seg.sender, number
		}
		return err
	})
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
	return s.counts.AddCounts(sending, shipment)
}

// bypass ships a frame that the journal could not take. It is tried once, under
// a sender of its own.
func (s *shipper) bypass(ctx context.Context, frame []byte) error {
	fillHeader(frame)
	shipment := store.Shipment{Sender: rand.Text()}
	return sumSegment(bytes.NewReader(frame), func(counts []store.Count) error {
		shipment.Number, shipment.Counts = shipment.Number+1, counts
		return s.counts.AddCounts(ctx, shipment)
	})
}

// sumSegment passes a segment's clicks, summed, to send, a shipment at a time.
func sumSegment(segment io.Reader, send func([]store.Count) error) error {
	sums, read := newSums(), 0
	err := readFrames(segment, func(clicks []byte) error {
		var c click
		// A frame that passed its checksum and still cannot be read is given up
		// at that point, or it would hold back every click after it for ever.
		for r := (reader{data: clicks}); len(r.data) > 0 && r.click(&c) == nil; {
			if read++; read%64 == 0 {
				yield.IfDue()
			}
			if sums.add(&c); sums.full() {
				if err := sums.ship(send); err != nil {
					return err
				}
				sums = newSums()
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return sums.ship(send)
}
