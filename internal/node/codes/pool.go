package codes

import (
	"context"
	"time"
)

// leased is a generator that sometimes has to wait for the store.
type leased interface {
	Generator
	// release is Close for a caller that did not use its last few codes.
	release(ctx context.Context, unused int) error
}

// pool makes codes ahead of need, so that no create waits for a lease. It hands
// them out in the order that they were made.
type pool struct {
	source leased
	codes  chan string
	wake   chan struct{}
	// failed passes the source's error to those who wait on an empty pool.
	failed  chan error
	stop    context.CancelFunc
	stopped chan struct{}
}

func startPool(source leased, size int) *pool {
	ctx, stop := context.WithCancel(context.Background())
	p := &pool{
		source: source, codes: make(chan string, size), wake: make(chan struct{}, 1),
		failed: make(chan error), stop: stop, stopped: make(chan struct{}),
	}
	go func() {
		defer close(p.stopped)
		for ctx.Err() == nil {
			p.fill(ctx)
			select {
			case <-p.wake:
			case <-ctx.Done():
			}
		}
	}()
	return p
}

// fill has no deadline: under load it never catches up, and the source bounds
// each of its own leases.
func (p *pool) fill(ctx context.Context) {
	for len(p.codes) < cap(p.codes) && ctx.Err() == nil {
		code, err := p.source.Next(ctx, Want{})
		for err != nil {
			select {
			case p.failed <- err:
			default:
				return
			}
		}
		p.codes <- code
	}
}

func (p *pool) topUp() {
	if len(p.codes) <= cap(p.codes)/15 {
		select {
		case p.wake <- struct{}{}:
		default:
		}
	}
}

func (p *pool) Next(ctx context.Context, want Want) (string, error) {
	defer p.topUp()
	// The codes made ahead come first in a jump, so that a short one wastes few.
	jump, ahead := want.jump(), len(p.codes)
	for range min(jump, ahead) {
		p.take()
	}
	if jump > ahead {
		return p.source.Next(ctx, want)
	}
	if code, ok := p.take(); ok {
		return code, nil
	}
	for {
		p.topUp()
		select {
		case code := <-p.codes:
			return code, nil
		case err := <-p.failed:
			return "", err
		case <-ctx.Done():
			return "", ctx.Err()
		case <-time.After(100 * time.Millisecond): // the failure came just before the wait
		}
	}
}

func (p *pool) take() (string, bool) {
	select {
	case code := <-p.codes:
		return code, true
	default:
		return "", false
	}
}

func (p *pool) Close(ctx context.Context) error {
	p.stop()
	<-p.stopped
	return p.source.release(ctx, len(p.codes))
}
