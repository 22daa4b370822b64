package clicks

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"duan/internal/lib/yield"
	"duan/internal/link"
	"duan/internal/store"
)

// This file reads the segments that format 1 left behind. Some of a segment's
// shipments may be in the store already, so it must give the same ones for ever.
//
// A frame is a length and a CRC-32C, 4 bytes each and little-endian, and then that
// many bytes of clicks. A click has no length of its own:
//
//	quarter, id, owner, channel, 1                     for a bot
//	quarter, id, owner, channel, 0, source, country,
//	device, browser, system                            for a person
const (
	firstFrameHeader = 8
	// usualClickSize is for guessing how many clicks a damaged stretch held.
	usualClickSize = 60
)

// shipFirstFormat cannot read on past damage. It returns about how many clicks that costs.
func (s *shipper) shipFirstFormat(ctx context.Context, seg segment, file *os.File, sift sieve) (lost int64, err error) {
	var sound int64
	err = readFrames(io.NewSectionReader(file, 0, seg.size), func(clicks []byte) error {
		sound += int64(firstFrameHeader + len(clicks))
		return nil
	})
	if err != nil {
		return 0, err
	}
	unread := seg.size - sound
	next := make([]byte, min(unread, firstFrameHeader))
	if _, err := file.ReadAt(next, sound); err != nil {
		return 0, err
	}
	if len(bytes.Trim(next, "\x00")) > 0 {
		lost = (unread + usualClickSize - 1) / usualClickSize
	}
	return lost, sumSegment(file, sift, s.numbered(ctx, seg.sender, seg.number<<shipmentBits))
}

// sumSegment passes a segment's clicks, summed, to send, a shipment at a time.
func sumSegment(segment io.Reader, sift sieve, send func([]store.Count) error) error {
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
				if err := sums.ship(sift, send); err != nil {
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
	return sums.ship(sift, send)
}

// readFrames passes each whole frame of a segment to visit, and stops quietly
// at the first that is torn.
func readFrames(r io.Reader, visit func(clicks []byte) error) error {
	var header [firstFrameHeader]byte
	var clicks []byte
	for {
		_, err := io.ReadFull(r, header[:])
		if length := int(binary.LittleEndian.Uint32(header[:])); err == nil && length <= maxFrame {
			clicks = slices.Grow(clicks[:0], length)[:length]
			_, err = io.ReadFull(r, clicks)
		} else if err == nil {
			return nil
		}
		switch {
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
			return nil
		case err != nil:
			return err
		case crc32.Checksum(clicks, castagnoli) != binary.LittleEndian.Uint32(header[4:]):
			return nil
		}
		if err := visit(clicks); err != nil {
			return err
		}
	}
}

func (r *reader) click(c *click) error {
	start := r.data
	c.quarter, c.id = store.Quarter(r.number()), r.text()
	c.key = start[:len(start)-len(r.data)]
	c.owner, c.channel, c.bot = link.Owner(r.number()), r.text(), r.number() == 1
	if !c.bot {
		c.source = r.text()
		start = r.data
		for range profileDimensions {
			r.text()
		}
		c.profile = start[:len(start)-len(r.data)]
	}
	if r.bad {
		return errBadClick
	}
	return nil
}
