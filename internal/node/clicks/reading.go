package clicks

import (
	"io"
	"slices"
	"unsafe"

	"duan/internal/store/click"
)

// source passes some clicks to visit, in order. Their texts last only for that call.
type source func(visit func(*click.Decoded) error) error

// clicksOf returns the clicks in some frames of a segment.
func clicksOf(segment io.ReaderAt, frames ...span) source {
	return func(visit func(*click.Decoded) error) error {
		var body []byte
		for _, f := range frames {
			body = slices.Grow(body[:0], int(f.end-f.start))[:f.end-f.start]
			if _, err := segment.ReadAt(body, f.start); err != nil {
				return err
			}
			if err := eachClick(unsafe.String(unsafe.SliceData(body), len(body)), visit); err != nil {
				return err
			}
		}
		return nil
	}
}

func eachClick(frame string, visit func(*click.Decoded) error) error {
	var c click.Decoded
	for {
		var fields string
		fields, frame = click.Cut(frame)
		if fields == "" {
			return nil
		}
		// A click that passed its checksum and still cannot be read is given up,
		// or it would hold back every click after it for ever.
		if c.Decode(fields) != nil {
			continue
		}
		if err := visit(&c); err != nil {
			return err
		}
	}
}
