package main

import (
	"slices"
	"sync"
	"time"
)

// span is a stretch of time. It is empty unless from is before to.
type span struct {
	from, to time.Time
}

func (s span) String() string {
	const layout = "15:04:05.000"
	return s.from.Format(layout) + "-" + s.to.Format(layout)
}

func (s span) length() time.Duration { return s.to.Sub(s.from) }

func (s span) widened(by time.Duration) span { return span{s.from.Add(-by), s.to.Add(by)} }

func (s span) within(limits span) span {
	if s.from.Before(limits.from) {
		s.from = limits.from
	}
	if s.to.After(limits.to) {
		s.to = limits.to
	}
	return s
}

// spans is a set of times, which is safe for concurrent use. Its spans are in the order
// of their starts.
type spans struct {
	mu   sync.Mutex
	list []span
}

// begin adds a span that lasts until end is called.
func (s *spans) begin() (end func()) {
	const forever = 10_000 * time.Hour
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	i := len(s.list)
	s.list = append(s.list, span{now, now.Add(forever)})
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.list[i].to = time.Now()
	}
}

// extend adds a span, or lengthens the last if that has the same start.
func (s *spans) extend(longer span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if last := len(s.list) - 1; last >= 0 && s.list[last].from.Equal(longer.from) {
		s.list = s.list[:last]
	}
	s.list = append(s.list, longer)
}

// within returns the parts of the set that lie within limits.
func (s *spans) within(limits span) (parts []span) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, whole := range s.list {
		if part := whole.within(limits); part.length() > 0 {
			parts = append(parts, part)
		}
	}
	return parts
}

func (s *spans) overlap(other span) bool { return len(s.within(other)) > 0 }

// last reports whether one of the spans goes on for a length of time, within limits
// and clear of the excepted ones.
func (s *spans) last(length time.Duration, limits span, except *spans) bool {
	return slices.ContainsFunc(s.within(limits), func(rest span) bool {
		for _, gap := range except.within(rest) {
			if gap.from.Sub(rest.from) >= length {
				return true
			}
			rest = rest.within(span{gap.to, rest.to})
		}
		return rest.length() >= length
	})
}
