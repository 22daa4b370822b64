package codes

import (
	"context"
	"crypto/rand"
	"sync/atomic"
)

const (
	// crowdedAfter is how many clashes in a row show that a length is crowded. That
	// happens to one link in a thousand once 40% of its codes are taken.
	crowdedAfter = 8
	// From hurryAfter clashes on, each one adds a character. With a small alphabet,
	// a restart can find more full lengths than a create has tries for.
	hurryAfter = 8 * crowdedAfter
)

// growing is the length of codes that are drawn by chance. It is not stored: a
// restart finds it again in a few clashes.
type growing struct {
	shape
	length atomic.Int64
}

func newGrowing(s shape, length int) *growing {
	g := &growing{shape: s}
	g.length.Store(int64(length))
	return g
}

func (g *growing) lengthFor(want Want) int {
	if want.Clashes > 0 && want.Clashes%crowdedAfter == 0 || want.Clashes > hurryAfter {
		crowded := int64(len(want.Taken) - g.extra())
		g.length.CompareAndSwap(crowded, crowded+1)
	}
	return int(g.length.Load())
}

func (*growing) Close(context.Context) error { return nil }

type random struct{ *growing }

func (r random) Next(_ context.Context, want Want) (string, error) {
	return r.spell(randomDigits(len(r.alphabet), r.lengthFor(want))), nil
}

// uuid writes a version 4 UUID in the alphabet.
type uuid struct{ *growing }

func (u uuid) Next(_ context.Context, want Want) (string, error) {
	var id [16]byte
	_, _ = rand.Read(id[:]) // never fails
	id[6], id[8] = id[6]&0x0f|0x40, id[8]&0x3f|0x80
	return u.spell(lowDigits(id[:], len(u.alphabet), u.lengthFor(want))), nil
}
