package jobs

import (
	"cmp"
	"context"
	"slices"

	"duan/internal/store"
	"duan/internal/store/sequence"
)

// An erasure adds its links' traces to a sequence in the store. Every node follows that
// sequence, and removes the jobs that hold any of them. A node that was down catches up
// when it starts.

const (
	// erasureLifetime is how long traces are kept. The jobs of a node that has been down
	// for longer have expired.
	erasureLifetime = 2 * lifetime
	// maxTraces bounds the traces that are looked for at once.
	maxTraces = 200_000
)

// Erase is the batch.Eraser of uploads and their results.
func (m *Manager) Erase(ctx context.Context, rows []*store.Row) error {
	var data []byte
	for _, row := range rows {
		if row.Erased {
			continue
		}
		t := linkTrace(row.Ref)
		data = append(data, t[:]...)
		// Customers who have ids may well share a destination.
		if cell := cmp.Or(row.ExternalID, row.LongURL); cell != "" {
			t = cellTrace(m.accounts.Holder(row.Owner).ID, cell)
			data = append(data, t[:]...)
		}
	}
	if len(data) == 0 {
		return nil
	}
	return m.erasures.Append(ctx, 1, data)
}

// RemoveErased removes the jobs that hold links which have been erased since it last ran.
func (m *Manager) RemoveErased(ctx context.Context) error {
	select {
	case m.removing <- struct{}{}:
		defer func() { <-m.removing }()
	case <-ctx.Done():
		return ctx.Err()
	}
	end, err := m.erasures.End(ctx)
	if err != nil {
		return err
	}
	m.update(func() { m.erasuresEnd = end })
	for from, behind := range m.jobsBehind(end) {
		if err := m.removeHolders(ctx, behind, from, end); err != nil {
			return err
		}
	}
	return nil
}

// jobsBehind returns copies of the jobs that are yet to be checked, by where they have got to.
func (m *Manager) jobsBehind(end sequence.Position) map[sequence.Position][]job {
	m.mu.Lock()
	defer m.mu.Unlock()
	behind := make(map[sequence.Position][]job)
	for _, j := range m.jobs {
		j.erasuresSeen = min(j.erasuresSeen, end) // a restore takes the end back
		if j.erasuresSeen < end && !j.uploading {
			behind[j.erasuresSeen] = append(behind[j.erasuresSeen], *j)
		}
	}
	return behind
}

func (m *Manager) removeHolders(ctx context.Context, jobs []job, from, end sequence.Position) error {
	for from < end {
		erased, next, err := m.readErasures(ctx, from, end)
		if err != nil {
			return err
		}
		for i := range jobs {
			found, err := m.holds(ctx, &jobs[i], erased)
			if err != nil {
				return err
			}
			if found {
				m.drop(func(j *job) bool { return j.id == jobs[i].id })
			}
		}
		from = next
	}
	m.update(func() {
		for _, j := range m.jobs {
			if slices.ContainsFunc(jobs, func(checked job) bool { return checked.id == j.id }) {
				j.erasuresSeen = end
			}
		}
	})
	return nil
}

// readErasures returns about maxTraces at most, and where the rest begin.
func (m *Manager) readErasures(ctx context.Context, from, end sequence.Position) (map[trace]bool, sequence.Position, error) {
	erased := make(map[trace]bool)
	err := m.erasures.Walk(ctx, from, func(e sequence.Entry[struct{}]) (bool, error) {
		data, err := e.Items()
		for t := range slices.Chunk(data, len(trace{})) {
			erased[trace(t)] = true
		}
		if len(erased) >= maxTraces {
			end = min(end, e.End())
		}
		return e.End() < end, err
	})
	return erased, end, err
}

func (m *Manager) trimErasures(ctx context.Context) error {
	return m.erasures.Trim(ctx, func(e sequence.Entry[struct{}]) bool { return m.now().Sub(e.AddedAt()) > erasureLifetime })
}
