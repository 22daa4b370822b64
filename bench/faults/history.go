package main

import (
	"sync"
	"time"
)

// The bounds of invariants 6 and 7.
const (
	clickDelay  = 2 * time.Second
	changeDelay = 2 * time.Second
)

// history is what happened to a node, and so what can be asked of it. Time counts
// against a node only while its probes show that it was being run.
type history struct {
	// running and reaching are when probes were answered, and answered from the store.
	running, reaching spans
	// cutOff is when a fault kept the node from using the store freely.
	cutOff, diskFull, wrongClock spans

	mu sync.Mutex
	// exits are in order.
	exits []exit
}

// exit is the end of one of a node's processes.
type exit struct {
	// at is just after it.
	at time.Time
	// crashed is set if the clicks in its memory had nowhere to go.
	crashed bool
}

func (h *history) noteExit(e exit) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.exits = append(h.exits, e)
}

// mustKnow reports whether a change that another node made must hold here at a later time.
func (h *history) mustKnow(changed, at time.Time) bool {
	return h.reaching.last(changeDelay, span{changed, at}, &h.cutOff)
}

// mayHaveLost reports whether a crash excuses the loss of a visit's click.
func (h *history) mayHaveLost(visit span) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, e := range h.exits {
		if e.at.Before(visit.from) {
			continue
		}
		if e.crashed {
			return !h.running.last(clickDelay, span{visit.to, e.at}, &h.diskFull)
		}
		if e.at.After(visit.to) {
			return false
		}
	}
	return false
}

// mayHaveWrongClock allows for a node that was paused when its clock was put right.
func (h *history) mayHaveWrongClock(during span) bool {
	steps := h.wrongClock.within(span{to: during.to})
	if len(steps) == 0 {
		return false
	}
	since := span{steps[len(steps)-1].to, during.from}
	return !h.running.last(clockLag, since, new(spans))
}
