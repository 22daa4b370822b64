package clicks

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"time"

	"duan/internal/store/click"
	"duan/internal/store/clicklog"
)

// Singles has a Recorder store each click as well as the sums.
type Singles struct {
	Log *clicklog.Log
	// Keep is how long clicks are kept, and is 0 if they are not.
	Keep time.Duration
	// Awaited reports whether a webhook wants clicks.
	Awaited func() bool
}

func (s *Singles) areWanted() bool { return s != nil && (s.Keep > 0 || s.Awaited()) }

// maxEarlyFrames is how many frames can wait to be stored ahead of their sums.
const maxEarlyFrames = 16

// offerNewest passes the frame that was just journalled to storeFresh, if that keeps up.
func (r *Recorder) offerNewest() {
	if !r.Singles.areWanted() {
		return
	}
	select {
	case r.earlyFrames <- r.shipper.journal.newestFrame():
	default:
	}
}

// storeFresh stores single clicks as soon as they are journalled, since a busy node's sums
// can wait for half a minute. It ignores errors: the shipper adds whatever is missing.
func (r *Recorder) storeFresh(ctx context.Context) {
	for {
		select {
		case f := <-r.earlyFrames:
			if file, err := os.Open(r.shipper.journal.path(f.segment)); err == nil {
				_ = r.Singles.add(ctx, f.segment, file, []span{f.span}, nil)
				file.Close()
			}
		case <-ctx.Done():
			return
		}
	}
}

// add stores the clicks of some frames, if anyone wants them. A block lies within one
// frame and is tagged by where it starts, so every replay gives the same blocks.
func (s *Singles) add(ctx context.Context, seg segment, file io.ReaderAt, frames []span, findLost lostLinkFinder) error {
	if !s.areWanted() {
		return nil
	}
	for _, f := range frames {
		lost, err := findLost.lostInFrame(file, f)
		if err != nil {
			return err
		}
		var block clicklog.Block
		blocks := 0
		flush := func() error {
			if block.Len() == 0 {
				return nil
			}
			hash := sha256.Sum256(fmt.Appendf(nil, "%s %d %d %d", seg.sender, seg.number, f.start, blocks))
			block.Tag = hex.EncodeToString(hash[:10])
			err := s.Log.Add(ctx, &block, s.Keep)
			block = clicklog.Block{}
			blocks++
			return err
		}
		err = clicksOf(file, f)(func(c *click.Decoded) error {
			if c.Kind != click.Person && c.Kind != click.Bot {
				return nil
			}
			if !block.Takes(c.Second) {
				if err := flush(); err != nil {
					return err
				}
			}
			if lost[clickedLink{id: c.Link, owner: c.Owner}] {
				block.Add(click.Click{Second: c.Second}) // as if it were erased
			} else {
				block.Add(c.Click)
			}
			return nil
		})
		if err != nil {
			return err
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return nil
}
