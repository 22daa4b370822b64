package clicklog

import (
	"duan/internal/store"
	"duan/internal/store/click"
)

const (
	// MaxClicks is the most clicks in a block.
	MaxClicks = 10_000
	// maxSpread is the most seconds between a block's earliest click and its latest.
	maxSpread = 10
)

// Block is clicks that are stored together.
type Block struct {
	// Tag is the same whenever these clicks are added, and is no other block's.
	Tag string
	Seconds
	count int
	data  []byte
}

// Seconds is a stretch of time, in seconds since 1970, that includes both its ends.
type Seconds struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

// Has reports whether a second is within s.
func (s Seconds) Has(second int64) bool { return s.First <= second && second <= s.Last }

// Overlaps reports whether the two have a second in common.
func (s Seconds) Overlaps(other Seconds) bool { return s.First <= other.Last && other.First <= s.Last }

// Len returns how many clicks the block has.
func (b *Block) Len() int { return b.count }

// Takes reports whether a click at that second can be added.
func (b *Block) Takes(second int64) bool {
	return b.count == 0 || b.count < MaxClicks && max(b.Last, second)-min(b.First, second) <= maxSpread
}

// Add appends a click, without what tells its visitor from others.
func (b *Block) Add(c click.Click) {
	if b.count == 0 {
		b.Seconds = Seconds{First: c.Second, Last: c.Second}
	}
	b.First, b.Last = min(b.First, c.Second), max(b.Last, c.Second)
	b.count++
	c.Visitor = 0
	b.data = click.Append(b.data, &c)
}

// putIn makes the block's clicks those of an entry.
func (b *Block) putIn(e *Entry) {
	e.Note.Format = store.Format
	e.SetItems(b.data)
}

// ClicksOf returns the clicks of an entry. Those of a trimmed one are all zero.
func ClicksOf(e Entry) ([]click.Click, error) {
	clicks := make([]click.Click, e.Count)
	err := EachClick(e, e.Count, func(i int, c *click.Click) { clicks[i] = *c })
	return clicks, err
}

// EachClick passes the first so many clicks of an entry to visit, which must copy any that
// it keeps. A trimmed entry has none.
func EachClick(e Entry, count int, visit func(index int, c *click.Click)) error {
	items, err := e.Items()
	if err != nil || len(items) == 0 {
		return err
	}
	rest := string(items)
	var c click.Decoded
	for i := range count {
		if e.Note.Format == 0 {
			rest, err = c.DecodeBlock2(rest)
		} else {
			var fields string
			fields, rest = click.Cut(rest)
			err = c.Decode(fields)
		}
		if err != nil {
			return err
		}
		visit(i, &c.Click)
	}
	return nil
}
