package links

import (
	"context"
	"sync"

	"duan/internal/store"
)

// inFlight keeps a node from making the same link twice at once. The store would
// refuse the second under --reuse always, but only after it had spent a code.
type inFlight struct {
	mu   sync.Mutex
	busy map[store.Digest]chan struct{}
}

// turn is the creations that may go ahead now.
type turn struct {
	inFlight  *inFlight
	creations []*creation
	done      chan struct{}
	// blocker is a turn that holds up one of the other creations.
	blocker chan struct{}
}

// begin never waits, so that two batches cannot wait for each other.
func (m *inFlight) begin(creations []*creation) turn {
	t := turn{inFlight: m, creations: make([]*creation, 0, len(creations)), done: make(chan struct{})}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, cr := range creations {
		if cr.reusable {
			if other, busy := m.busy[cr.digest]; busy {
				t.blocker = other
				continue
			}
			m.busy[cr.digest] = t.done
		}
		t.creations = append(t.creations, cr)
	}
	return t
}

func (t turn) end() {
	t.inFlight.mu.Lock()
	defer t.inFlight.mu.Unlock()
	for _, cr := range t.creations {
		if cr.reusable {
			delete(t.inFlight.busy, cr.digest)
		}
	}
	close(t.done)
}

// await returns when the creations that were held up are worth trying again.
func (t turn) await(ctx context.Context) error {
	select {
	case <-t.blocker:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
