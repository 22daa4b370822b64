package files

import (
	"context"
	"iter"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// Pipeline sends batches to the service several at a time, and takes their answers in order.
type Pipeline[B any] struct {
	// InFlight is how many batches may have been sent and not yet received.
	InFlight int
	// Send runs in a goroutine of its own for each batch.
	Send func(context.Context, B) error
	// Receive is given each batch after its Send, one at a time and in order.
	Receive func(B) error
	// Alone, if set, picks the batches that wait for all earlier ones, and for which all later ones wait.
	Alone func(B) bool
}

// Run takes all the batches through, and stops at the first error.
func (p Pipeline[B]) Run(ctx context.Context, batches iter.Seq2[B, error]) error {
	type sending struct {
		batch  B
		places int64
		done   chan struct{}
	}
	group, ctx := errgroup.WithContext(ctx)
	free := semaphore.NewWeighted(int64(p.InFlight))
	queue := make(chan sending, p.InFlight)
	group.Go(func() error {
		defer close(queue)
		for batch, err := range batches {
			if err != nil {
				return err
			}
			places := int64(1)
			if p.Alone != nil && p.Alone(batch) {
				places = int64(p.InFlight)
			}
			if err := free.Acquire(ctx, places); err != nil {
				return err
			}
			done := make(chan struct{})
			queue <- sending{batch, places, done}
			group.Go(func() error {
				err := p.Send(ctx, batch)
				if err == nil {
					close(done)
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() error {
		for sent := range queue {
			select {
			case <-sent.done:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err := p.Receive(sent.batch); err != nil {
				return err
			}
			free.Release(sent.places)
		}
		return nil
	})
	return group.Wait()
}
