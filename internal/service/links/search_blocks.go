package links

import (
	"cmp"
	"slices"
	"sync"

	"duan/internal/store"
)

const (
	// blockLinks is how many links make a block. Each takes 16 bytes of its filter.
	blockLinks = 1024
	filterBits = 17
	// maxBlocks bounds the memory to 32 MiB, for the newest two million links.
	maxBlocks = 2048
	// pieceSize is the bytes in a piece of text. One Chinese character has 3, so a
	// word of two has three pieces.
	pieceSize = 4
)

// block is a stretch of the order of creation, with a Bloom filter of the pieces
// of text in its links. It reaches from its start up to the next block's.
type block struct {
	// start is zero while the block reaches back to the beginning.
	start  store.Position
	newest store.Position
	links  int
	// whole is set once the filter has the text of all the block's links.
	whole  bool
	filter *[1 << filterBits / 64]uint64
}

func newBlock(start store.Position) *block {
	return &block{start: start, filter: new([1 << filterBits / 64]uint64)}
}

// eachPiece passes the filter's bit for each piece of text to visit.
func eachPiece(text string, visit func(bit uint32)) {
	const scatter = 2654435761 // Knuth's multiplier
	var piece uint32
	for i := range len(text) {
		piece = piece<<8 | uint32(text[i])
		if i >= pieceSize-1 {
			visit(piece * scatter >> (32 - filterBits))
		}
	}
}

// lacks reports whether no link of the block can have all these words.
func (b *block) lacks(words []string) bool {
	missing := false
	for _, word := range words {
		eachPiece(word, func(bit uint32) { missing = missing || b.filter[bit/64]&(1<<(bit%64)) == 0 })
	}
	return b.whole && missing
}

// comparePositions puts older positions first, and the zero one before all.
func comparePositions(a, b store.Position) int {
	if a.ID == "" || b.ID == "" {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID))
}

// blocks lets a search skip the stretches of links that cannot match. A filter only
// gains text, so after an edit it may say "perhaps" in vain, but never a wrong "no".
type blocks struct {
	mu sync.Mutex
	// list has the oldest block first. Links from before it are in none.
	list []*block
}

// holding returns the index of the block that a position is in, or -1.
func (bs *blocks) holding(p store.Position) int {
	i, starts := slices.BinarySearchFunc(bs.list, p, func(b *block, p store.Position) int {
		return comparePositions(b.start, p)
	})
	if starts {
		return i
	}
	return i - 1
}

// note adds a link's text to its block.
func (bs *blocks) note(row *store.Row) {
	text, at := searchText(&row.Link), row.Position()
	bs.mu.Lock()
	defer bs.mu.Unlock()
	i := bs.holding(at)
	if i < 0 {
		return
	}
	b := bs.list[i]
	if comparePositions(at, b.newest) > 0 {
		if b.whole && b.links >= blockLinks && i == len(bs.list)-1 {
			b = bs.startNewest(at)
		}
		b.newest = at
	}
	b.links++
	eachPiece(text, func(bit uint32) { b.filter[bit/64] |= 1 << (bit % 64) })
}

func (bs *blocks) startNewest(start store.Position) *block {
	b := newBlock(start)
	b.whole = true
	if len(bs.list) >= maxBlocks && bs.list[0].whole {
		bs.list = slices.Delete(bs.list, 0, 1)
	}
	bs.list = append(bs.list, b)
	return b
}

// openOldest adds a block for all older links, if there is room, and returns where it ends.
func (bs *blocks) openOldest() (end store.Position, opened bool) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	if len(bs.list) >= maxBlocks {
		return end, false
	}
	if len(bs.list) > 0 {
		end = bs.list[0].start
	}
	bs.list = slices.Insert(bs.list, 0, newBlock(store.Position{}))
	return end, true
}

// closeOldest says that the oldest block has had all its links from start on.
func (bs *blocks) closeOldest(start store.Position) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	bs.list[0].start, bs.list[0].whole = start, true
}

// skip moves a listing's After past the blocks that lack the words. It reports
// whether that leaves no link at all.
func (bs *blocks) skip(after store.Position, words []string) (_ store.Position, finished bool) {
	bs.mu.Lock()
	defer bs.mu.Unlock()
	i := len(bs.list) - 1
	if after.ID != "" {
		i = bs.holding(after)
	}
	for ; i >= 0; i-- {
		b := bs.list[i]
		passed := after.ID != "" && comparePositions(b.start, after) == 0
		if !passed && !b.lacks(words) {
			break
		}
		if b.start.ID == "" {
			return after, true
		}
		after = b.start
	}
	return after, false
}
