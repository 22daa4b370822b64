package conversions

import (
	"context"
	"sync"
	"time"
)

// batchTimeout is long enough for a replica set to elect a new primary.
const batchTimeout = 20 * time.Second

// batcher does many callers' work at once, on no timer: the items that arrive during one batch make
// up the next. The callers take turns at it, so it has no goroutine of its own.
type batcher[T any] struct {
	work func(context.Context, []T) error
	// alone is the size from which a call gains nothing by waiting for others, and is worked on at once.
	alone int
	turn  chan struct{}

	mu      sync.Mutex
	waiting []*batchCall[T]
}

type batchCall[T any] struct {
	ctx   context.Context
	items []T
	done  chan error
}

func newBatcher[T any](work func(context.Context, []T) error, alone int) *batcher[T] {
	return &batcher[T]{work: work, alone: alone, turn: make(chan struct{}, 1)}
}

// do returns once the items have been worked on.
func (b *batcher[T]) do(ctx context.Context, items []T) error {
	if len(items) == 0 {
		return nil
	}
	if len(items) >= b.alone {
		return b.work(ctx, items)
	}
	call := &batchCall[T]{ctx: ctx, items: items, done: make(chan error, 1)}
	b.mu.Lock()
	b.waiting = append(b.waiting, call)
	b.mu.Unlock()
	for {
		select {
		case err := <-call.done:
			return err
		case b.turn <- struct{}{}:
			if len(call.done) == 0 {
				b.runBatch(ctx)
			}
			<-b.turn
		}
	}
}

// runBatch outlives its caller's context, since it does the work of others too.
func (b *batcher[T]) runBatch(ctx context.Context) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), batchTimeout)
	defer cancel()
	calls, items := b.take()
	if len(items) == 0 {
		return
	}
	err := b.work(ctx, items)
	for _, call := range calls {
		call.done <- err
	}
}

// take returns the next batch, and answers the callers that have given up.
func (b *batcher[T]) take() (calls []*batchCall[T], items []T) {
	const fullBatch = 3 * MaxBatch
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.waiting) > 0 && len(items) < fullBatch {
		call := b.waiting[0]
		b.waiting[0] = nil
		b.waiting = b.waiting[1:]
		if err := call.ctx.Err(); err != nil {
			call.done <- err
			continue
		}
		calls = append(calls, call)
		items = append(items, call.items...)
	}
	return calls, items
}
