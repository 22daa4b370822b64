package clicks

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"

	"duan/internal/store/click"
)

// A frame is a header and then clicks. The header's numbers are little-endian:
//
//	4 bytes  frameMark
//	4        the length of the clicks
//	4        how many they are
//	8        how many clicks come before them in the segment
//	4        a CRC-32C of the clicks
//	4        a CRC-32C of the header up to here
//
// So after damage a reader finds the next frame, and knows how much it has missed.
const (
	// frameMark is not UTF-8, so no visitor can put it in a click.
	frameMark   = "\xffdj\xfe"
	frameHeader = 28
	// maxFrame bounds the buffer, which is written as one frame.
	maxFrame = 32 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// frame is clicks in the journal's encoding, after room for the header.
type frame struct {
	data   []byte
	clicks int64
}

func (f *frame) reset() {
	if f.data == nil || cap(f.data) > idleBuffer && len(f.data) < cap(f.data)/8 {
		f.data = make([]byte, frameHeader)
	}
	f.data, f.clicks = f.data[:frameHeader], 0
}

func (f *frame) fillHeader(clicksBefore int64) {
	body := f.data[frameHeader:]
	h := append(f.data[:0], frameMark...)
	h = binary.LittleEndian.AppendUint32(h, uint32(len(body)))
	h = binary.LittleEndian.AppendUint32(h, uint32(f.clicks))
	h = binary.LittleEndian.AppendUint64(h, uint64(clicksBefore))
	h = binary.LittleEndian.AppendUint32(h, crc32.Checksum(body, castagnoli))
	binary.LittleEndian.PutUint32(f.data[len(h):], crc32.Checksum(h, castagnoli))
}

type header struct {
	length, clicks, clicksBefore int64
	checksum                     uint32
}

func parseHeader(data []byte) (h header, valid bool) {
	if string(data[:4]) != frameMark || crc32.Checksum(data[:24], castagnoli) != binary.LittleEndian.Uint32(data[24:]) {
		return h, false
	}
	h = header{
		length:       int64(binary.LittleEndian.Uint32(data[4:])),
		clicks:       int64(binary.LittleEndian.Uint32(data[8:])),
		clicksBefore: int64(binary.LittleEndian.Uint64(data[12:])),
		checksum:     binary.LittleEndian.Uint32(data[20:]),
	}
	return h, h.length > 0 && h.length <= maxFrame
}

// span is where in a segment the clicks of a sound frame lie.
type span struct {
	start, end, clicks int64
}

// scanSegment finds the sound frames, and counts the clicks of the damaged ones.
// A frame that the segment's end cuts short, as after a crash or in a copy of a
// running node's folder, is neither.
func scanSegment(segment io.ReaderAt, size int64) (sound []span, lost int64, err error) {
	in := bufio.NewReaderSize(io.NewSectionReader(segment, 0, size), 64<<10)
	// lastEnd and clicks are as of the last frame whose header was sound.
	var at, lastEnd, clicks int64
	for size-at >= frameHeader {
		data, err := in.Peek(frameHeader)
		if err != nil {
			return nil, 0, err
		}
		h, valid := parseHeader(data)
		if !valid || h.clicksBefore < clicks {
			_, _ = in.Discard(1) // It has been peeked at.
			at++
			continue
		}
		lost += h.clicksBefore - clicks
		f := span{start: at + frameHeader, end: at + frameHeader + h.length, clicks: h.clicks}
		if f.end > size {
			return sound, lost, nil
		}
		_, _ = in.Discard(frameHeader)
		checksum := crc32.New(castagnoli)
		if _, err := io.CopyN(checksum, in, h.length); err != nil {
			return nil, 0, err
		}
		if checksum.Sum32() == h.checksum {
			sound = append(sound, f)
		} else {
			lost += h.clicks
		}
		at, lastEnd = f.end, f.end
		clicks = h.clicksBefore + h.clicks
	}
	inTail, err := countHeadless(segment, lastEnd, size)
	return sound, lost + inTail, err
}

// countHeadless counts the clicks of a last frame whose header is damaged. The
// zeros that a power cut can leave hold none.
func countHeadless(segment io.ReaderAt, start, end int64) (clicks int64, err error) {
	start += frameHeader
	if start >= end {
		return 0, nil
	}
	data := make([]byte, min(end-start, maxFrame))
	if _, err := segment.ReadAt(data, start); err != nil && !errors.Is(err, io.EOF) {
		return 0, err
	}
	for fields, rest := click.Cut(string(data)); fields != ""; fields, rest = click.Cut(rest) {
		clicks++
	}
	return clicks, nil
}
