package port

import (
	"maps"
	"slices"
	"sync"
)

// gate keeps at most limit connections. When it is full, the one that has been
// silent longest makes room, so that idle and slow clients cannot lock visitors out.
type gate struct {
	limit int

	mu    sync.Mutex
	conns map[*conn]struct{}
}

func newGate(limit int) *gate { return &gate{limit: limit, conns: make(map[*conn]struct{})} }

func (g *gate) admit(c *conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.conns) >= g.limit {
		// Closing waits for a visit that is being answered, and accepting must not.
		go g.takeQuietest().Close()
	}
	g.conns[c] = struct{}{}
}

func (g *gate) forget(c *conn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.conns, c)
}

// closeQuietest frees a file descriptor, if there is any connection.
func (g *gate) closeQuietest() bool {
	g.mu.Lock()
	quietest := g.takeQuietest()
	g.mu.Unlock()
	if quietest != nil {
		quietest.Close()
	}
	return quietest != nil
}

// takeQuietest forgets a connection that has long been silent, and returns it. It
// looks at a sample, so that a flood of connections costs little for each.
func (g *gate) takeQuietest() (quietest *conn) {
	const sample = 64
	seen := 0
	for other := range g.conns {
		if quietest == nil || other.busyUntil().Before(quietest.busyUntil()) {
			quietest = other
		}
		seen++
		if seen == sample {
			break
		}
	}
	delete(g.conns, quietest)
	return quietest
}

func (g *gate) all() []*conn {
	g.mu.Lock()
	defer g.mu.Unlock()
	return slices.Collect(maps.Keys(g.conns))
}

func (g *gate) closeAll() {
	for _, c := range g.all() {
		c.Close()
	}
}
