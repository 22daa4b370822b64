package server

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/lib/retry"
)

// process is what every part of a node is started with. It runs their chores, and stops them.
type process struct {
	settings *Settings
	log      *slog.Logger
	now      func() time.Time
	// closers run last to first, so each part outlives those that use it.
	closers []func(context.Context) error
}

func (p *process) onClose(stop func()) {
	p.closers = append(p.closers, func(context.Context) error { stop(); return nil })
}

// tryOnClose runs a last chore, which a stop can do without.
func (p *process) tryOnClose(name string, chore func(context.Context) error) {
	p.closers = append(p.closers, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		if err := chore(ctx); err != nil {
			p.log.Warn(name+" failed", "error", err)
		}
		return nil
	})
}

func (p *process) close(ctx context.Context) (err error) {
	for _, closer := range slices.Backward(p.closers) {
		err = errors.Join(err, closer(ctx))
	}
	return err
}

// background runs work beside the node. Closing the node cancels it, and waits for it.
func (p *process) background(work func(context.Context)) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	p.onClose(func() { stop(); running.Wait() })
}

// every runs a chore now, and again each time that period has passed since it
// finished, until the node closes.
func (p *process) every(period time.Duration, name string, chore func(context.Context) error) {
	p.background(func(ctx context.Context) {
		complaint := rate.Sometimes{Interval: 30 * time.Second}
		for ctx.Err() == nil {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				complaint.Do(func() { p.log.Warn(name+" failed, and will be tried again", "error", err) })
			}
			_ = retry.Sleep(ctx, period) // The loop sees the context end.
		}
	})
}
