package main

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

const (
	// clockStep is how wrong a clock is made. It is more than any lease or wait of a node.
	clockStep = 90 * time.Second
	// clockLag is ample time for a node that runs to notice a step.
	clockLag = 500 * time.Millisecond
)

// clockPatch gives a node the clock of testdata/clock.go.
var clockPatch = patch{pkg: "duan/internal/server", file: "server.go", sound: "now: time.Now,", with: "now: steppedClock(),"}

func (f *fleet) clockAhead(ctx context.Context, what fault) error {
	return f.nodes[what.node].stepClock(ctx, clockStep, what.lasts)
}

func (f *fleet) clockBehind(ctx context.Context, what fault) error {
	return f.nodes[what.node].stepClock(ctx, -clockStep, what.lasts)
}

// stepClock puts a clock wrong and then right, so it steps back once in either case.
func (n *node) stepClock(ctx context.Context, by, lasts time.Duration) error {
	defer n.history.wrongClock.begin()()
	if err := n.setClock(by); err != nil {
		return err
	}
	sleep(ctx, lasts)
	return n.setClock(0)
}

func (n *node) setClock(offset time.Duration) error {
	seconds := strconv.Itoa(int(offset.Seconds()))
	return os.WriteFile(filepath.Join(n.Dir, "clock-offset"), []byte(seconds), 0o600)
}

// onNodesClock returns the times that the node can have read while it made the answer.
func (a answer) onNodesClock() span {
	if a.node.history.mayHaveWrongClock(a.span) {
		return a.widened(clockStep)
	}
	return a.span
}
