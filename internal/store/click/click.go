// Package click defines a single click, and its one encoding. The journal holds clicks
// in that form, and so do the blocks of kept clicks.
package click

import (
	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// Kind says how a click counts. The numbers are stored.
type Kind uint8

// The kinds.
const (
	Person Kind = iota
	Bot
	// Fallback is a person who went to the link's fallback.
	Fallback
	// Loss is no visit. It says how many clicks of its quarter of an hour could not be kept.
	Loss
)

// Click is one visit. It holds no address, and nothing that an edit of its link could change.
type Click struct {
	// Link is empty once the click has been erased.
	Link store.ID
	// Second is since 1970.
	Second   int64
	Owner    link.Owner
	Campaign string
	Kind     Kind
	// Values has only the channel, unless the click is a Person's.
	Values tally.Values
	// Bot is set for a Bot, unless that is from before format 3.
	Bot tally.Bot
	// Visitor is a hash that tells one person from another on that day, or 0.
	Visitor uint64
	// Lost is set in a Loss.
	Lost int64
}

const quarterSeconds = 15 * 60

// Quarter returns the quarter of an hour that the click is counted in.
func (c *Click) Quarter() store.Quarter { return store.Quarter(c.Second / quarterSeconds) }
