package clicks

import "sync"

// maxOverflow holds about two million clicks.
const maxOverflow = 128 << 20

// overflow holds in memory the frames that the journal has refused, as segments of a sender
// of its own. They go to the store from there, or to the journal once that has room.
type overflow struct {
	limit int64

	mu sync.Mutex
	// sealed is being shipped, and open is still growing. Either may be empty.
	sealed, open segment
}

func newOverflow() *overflow { return &overflow{limit: maxOverflow, open: firstSegment()} }

// append reports whether there was room for a frame, whose header it fills in.
func (o *overflow) append(f *frame) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sealed.size+o.open.size+int64(len(f.data)) > o.limit {
		return false
	}
	f.fillHeader(o.open.clicks)
	o.open.data = append(o.open.data, f.data...)
	o.open.size = int64(len(o.open.data))
	o.open.clicks += f.clicks
	return true
}

// oldest returns the next segment to ship, and whether it has only now been sealed.
func (o *overflow) oldest() (s segment, last bool) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.sealed.size > 0 {
		return o.sealed, false
	}
	if o.open.size > 0 {
		o.sealed, o.open = o.open, o.open.next()
	}
	return o.sealed, true
}

// removeOldest forgets the segment that oldest returned.
func (o *overflow) removeOldest() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.sealed = segment{}
}

// moveTo hands the journal as much as that has room for. A segment that is being
// shipped moves too, and is then shipped again, which the store ignores.
func (o *overflow) moveTo(j *journal) {
	o.mu.Lock()
	defer o.mu.Unlock()
	moved := false
	for _, s := range []*segment{&o.sealed, &o.open} {
		if s.size == 0 {
			continue
		}
		if j.adopt(*s) != nil {
			break
		}
		*s, moved = segment{}, true
	}
	if moved {
		// The store takes a sender's segments only in order, and the rest may now overtake those.
		o.open.sender, o.open.number, o.open.suffix = firstSegment().sender, 1, segmentSuffix
	}
}

// held returns how much waits here.
func (o *overflow) held() (bytes, clicks int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.sealed.size + o.open.size, o.sealed.clicks + o.open.clicks
}
