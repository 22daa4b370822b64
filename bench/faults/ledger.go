package main

import (
	"math/rand/v2"
	"sync"
	"sync/atomic"
)

// ledger is all that was asked of the cluster, and all that it answered. It is read
// freely once the load has stopped.
type ledger struct {
	mu     sync.Mutex
	orders []*order
	links  []*knownLink
	// groups are the links that may be changed.
	groups []*group
	keys   []*revocation
	// scheduled links never start. They and the erased ones are not among links.
	scheduled []*knownLink
	erasures  []*erasure
	sales     []*sale
}

// order is a request for a link, however often it was sent.
type order struct {
	newLink
	// codes has one for each time that it was acknowledged.
	codes []string
	// refused is set if it was told that its alias was taken.
	refused bool
}

// knownLink is a link that was acknowledged.
type knownLink struct {
	code    string
	request newLink
	// edits are in order. Each ended before the next was sent.
	edits  []edit
	bans   []change
	visits []visit
}

// change is one try at changing something. Unless it is acknowledged, it may or may not take effect.
type change struct {
	answer
	acknowledged bool
}

type edit struct {
	change
	setting
}

type visit struct {
	answer
	// source is the host of its referrer.
	source    string
	isScanner bool
}

// group is the links of one create, which are changed together.
type group struct {
	links []*knownLink
	// tag is set if they came from a batch.
	tag string
	// busy is set while they are being changed.
	busy atomic.Bool
}

// revocation is the tries at revoking a key, and the uses of it.
type revocation struct {
	tries []change
	uses  []answer
}

// sale is a conversion, however often it was sent.
type sale struct {
	conversion
	// link is its customer's.
	link  *knownLink
	tries []change
}

// erasure is the tries at erasing a link that has a sale, and the looks at that link.
type erasure struct {
	code  string
	sale  *sale
	tries []change
	looks []answer
}

// note appends to one of the ledger's lists.
func note[T any](book *ledger, list *[]T, item T) {
	book.mu.Lock()
	defer book.mu.Unlock()
	*list = append(*list, item)
}

// choose returns an item of one of the ledger's lists, or nil if that is empty. It
// favours the first few, which all nodes then write to, and the newest.
func choose[T any](book *ledger, list *[]*T, random *rand.Rand) *T {
	const few = 20
	book.mu.Lock()
	defer book.mu.Unlock()
	all := *list
	if len(all) == 0 {
		return nil
	}
	first := all[:min(few, len(all))]
	newest := all[max(0, len(all)-few):]
	return pick(random, pick(random, [][]*T{first, newest, all}))
}
