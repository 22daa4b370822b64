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

	"duan/internal/store"
	"duan/internal/store/click"
)

// This file reads the segments that format 1 left behind. Some of a segment's
// shipments may be in the store already, so it must give the same ones for ever.
//
// A frame is a length and a CRC-32C, 4 bytes each and little-endian, and then that many bytes of clicks.
const (
	firstFrameHeader = 8
	// usualClickSize is for guessing how many clicks a damaged stretch held.
	usualClickSize = 60
)

// shipFirstFormat cannot read on past damage. It returns about how many clicks that costs.
func (s *shipper) shipFirstFormat(ctx context.Context, seg segment, file *os.File, findLost lostLinkFinder) (lost int64, err error) {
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
	return lost, sumFirstFormat(file, findLost, s.numbered(ctx, seg.sender, seg.number<<shipmentBits))
}

func sumFirstFormat(segment io.Reader, findLost lostLinkFinder, send func([]store.Count) error) error {
	clicks := func(visit func(*click.Decoded) error) error {
		return readFrames(segment, func(frame []byte) error { return eachFirstFormatClick(string(frame), visit) })
	}
	return sumUp(clicks, summing{undated: true, apart: true}, findLost, send)
}

func eachFirstFormatClick(frame string, visit func(*click.Decoded) error) (err error) {
	var c click.Decoded
	for frame != "" {
		// A frame that passed its checksum and still cannot be read is given up
		// at that point, or it would hold back every click after it for ever.
		if frame, err = c.DecodeJournal1(frame); err != nil {
			return nil
		}
		if err := visit(&c); err != nil {
			return err
		}
	}
	return nil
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
