package clicks

import (
	"context"
	"errors"
	"io"
	"slices"

	"duan/internal/store"
)

// plan is how a sender's latest segment is cut into parts.
//
// A copy of a running node's folder holds the start of a segment that goes on
// growing, and both nodes may ship it. Summed as wholes, the two would give
// different shipments under the same numbers. So whoever ships first records in
// the store where its part ends, and a node with more ships that as a further
// part. Each part then gives the same shipments on every node.
type plan struct {
	Segment int64  `json:"segment"`
	Parts   []part `json:"parts"`
}

// part is the frames from the end of the part before.
type part struct {
	End int64 `json:"end"`
	// Clicks is how many could be read when the part was planned.
	Clicks int64 `json:"clicks"`
}

const maxParts = 1 << partBits

func planName(sender string) string { return sender + " plan" }

// agree returns the parts of a segment, after adding one for the frames that none
// covers. It returns no parts if the sender has got past that segment.
func (s *shipper) agree(ctx context.Context, seg segment, frames []span) ([]part, error) {
	ctx, cancel := context.WithTimeout(ctx, shipmentTimeout)
	defer cancel()
	agreed, err := store.Modify(ctx, s.store, store.KindSender, planName(seg.sender), func(p *plan) error {
		if p.Segment < seg.number {
			*p = plan{Segment: seg.number}
		}
		rest := frames
		if len(p.Parts) > 0 {
			_, rest = cutFrames(frames, p.Parts[len(p.Parts)-1].End)
		}
		if p.Segment > seg.number || len(rest) == 0 || len(p.Parts) == maxParts {
			return store.ErrUnchanged
		}
		p.Parts = append(p.Parts, part{End: rest[len(rest)-1].end, Clicks: clicksIn(rest)})
		return nil
	})
	if err != nil || agreed.Segment != seg.number {
		return nil, err
	}
	return agreed.Parts, nil
}

func (s *shipper) shipParts(ctx context.Context, seg segment, file io.ReaderAt, findLost lostLinkFinder) (lost int64, err error) {
	frames, lost, err := scanSegment(file, seg.size)
	if err != nil || len(frames) == 0 {
		return lost, err
	}
	parts, err := s.agree(ctx, seg, frames)
	if err != nil || len(parts) == 0 {
		return 0, err
	}
	for i, p := range parts {
		if p.End > seg.size {
			return lost, nil // The node that has the whole part ships it.
		}
		var own []span
		own, frames = cutFrames(frames, p.End)
		base := (seg.number<<partBits | int64(i)) << shipmentBits
		if clicksIn(own) != p.Clicks {
			// Damage has changed the part's shipments. If some of the old ones are in the
			// store, the new ones could count their clicks again.
			begun, err := s.shippedPast(ctx, seg.sender, base)
			if err != nil {
				return 0, err
			}
			if begun {
				lost += clicksIn(own)
				continue
			}
		}
		if err := s.singles.add(ctx, seg, file, own, findLost); err != nil {
			return 0, err
		}
		if err := sumUp(clicksOf(file, own...), summing{apart: seg.suffix == secondSuffix}, findLost, s.numbered(ctx, seg.sender, base)); err != nil {
			return 0, err
		}
	}
	// Frames are left only if there are maxParts.
	return lost + clicksIn(frames), nil
}

// shippedPast reports whether the store has a sender's shipment with a higher number.
func (s *shipper) shippedPast(ctx context.Context, sender string, number int64) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, shipmentTimeout)
	defer cancel()
	last, err := store.Load[int64](ctx, s.store, store.KindSender, sender)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	}
	return last > number, err
}

// cutFrames returns the frames that end by a place in the segment, and the rest.
func cutFrames(frames []span, end int64) (before, after []span) {
	i := slices.IndexFunc(frames, func(f span) bool { return f.end > end })
	if i < 0 {
		return frames, nil
	}
	return frames[:i], frames[i:]
}

func clicksIn(frames []span) (clicks int64) {
	for _, f := range frames {
		clicks += f.clicks
	}
	return clicks
}
