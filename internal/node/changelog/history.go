package changelog

import (
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// watchFor is how long a change that never ends is watched for.
	watchFor = writeTimeout + 5*time.Second
	// maxHistory bounds the links whose last change is remembered.
	maxHistory = 100_000
)

// history is what a node remembers of the log: which changes are under way, and
// when each link last changed.
type history struct {
	position atomic.Int64

	mu   sync.Mutex
	open map[Position]openChange
	// changed holds every change to a link since the horizon.
	changed map[string]Position
	horizon Position
}

type openChange struct {
	Change
	until time.Time
	// sorted is the names in order. A change can have thousands.
	sorted []string
}

func (h *history) reach(p Position) { h.position.Store(int64(p)) }

func (h *history) restart(at Position) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.open, h.changed, h.horizon = make(map[Position]openChange), make(map[string]Position), at
}

func (h *history) note(e entry, now time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if e.Ends == 0 {
		h.open[e.position] = openChange{e.Change, now.Add(watchFor), slices.Sorted(slices.Values(e.Names))}
	} else {
		h.end(e.Ends, e.Change, e.position)
	}
}

func (h *history) end(begun Position, c Change, at Position) {
	delete(h.open, begun)
	if c.Topic != Links {
		return
	}
	if len(h.changed) >= maxHistory {
		h.horizon = max(h.horizon, slices.Max(slices.Collect(maps.Values(h.changed))))
		clear(h.changed)
	}
	for _, name := range c.Names {
		h.changed[name] = max(h.changed[name], at)
	}
}

// watch passes on the changes that are under way, since their writes may have
// landed, and gives up on those whose time has passed.
func (h *history) watch(now time.Time, tell func(Change) error) error {
	h.mu.Lock()
	open := maps.Clone(h.open)
	h.mu.Unlock()
	for begun, c := range open {
		if err := tell(c.Change); err != nil {
			return err
		}
		if now.After(c.until) {
			h.mu.Lock()
			h.end(begun, c.Change, Position(h.position.Load())+1)
			h.mu.Unlock()
		}
	}
	return nil
}

func (h *history) unchanged(name string, readAt Position) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, c := range h.open {
		if _, named := slices.BinarySearch(c.sorted, name); named && c.Topic == Links {
			return false
		}
	}
	return readAt >= h.horizon && readAt >= h.changed[name]
}
