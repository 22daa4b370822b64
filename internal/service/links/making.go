package links

import (
	"context"
	"sync"

	"duan/internal/store"
)

// making keeps a node from making the same link twice at once. The store would
// refuse the second under --reuse always, but only after it had spent a code.
type making struct {
	mu   sync.Mutex
	busy map[store.Digest]chan struct{}
}

// turn is the jobs that may go ahead now.
type turn struct {
	making *making
	jobs   []*job
	done   chan struct{}
	// blocker is a turn that holds up one of the other jobs.
	blocker chan struct{}
}

// begin never waits, so that two batches cannot wait for each other.
func (m *making) begin(jobs []*job) turn {
	t := turn{making: m, jobs: make([]*job, 0, len(jobs)), done: make(chan struct{})}
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, j := range jobs {
		if j.reusable {
			if other, busy := m.busy[j.digest]; busy {
				t.blocker = other
				continue
			}
			m.busy[j.digest] = t.done
		}
		t.jobs = append(t.jobs, j)
	}
	return t
}

func (t turn) end() {
	t.making.mu.Lock()
	defer t.making.mu.Unlock()
	for _, j := range t.jobs {
		if j.reusable {
			delete(t.making.busy, j.digest)
		}
	}
	close(t.done)
}

// await returns when the jobs that were held up are worth trying again.
func (t turn) await(ctx context.Context) error {
	select {
	case <-t.blocker:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
