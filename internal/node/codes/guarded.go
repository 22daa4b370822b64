package codes

import (
	"context"
	"sync"
)

// guardedGenerator starts its generator afresh whenever the guard finds that the store, or the
// whole machine, may have been put back. The codes made ahead may have been given out since.
type guardedGenerator struct {
	guard *Guard
	start func() Generator

	mu      sync.RWMutex
	current Generator
	era     int64
}

func guardGenerator(guard *Guard, start func() Generator) Generator {
	return &guardedGenerator{guard: guard, start: start, era: guard.breaks.Load(), current: start()}
}

func (g *guardedGenerator) Next(ctx context.Context, want Want) (string, error) {
	era, err := g.guard.era(ctx)
	if err != nil {
		return "", err
	}
	g.mu.RLock()
	if g.era >= era {
		defer g.mu.RUnlock()
		return g.current.Next(ctx, want)
	}
	g.mu.RUnlock()
	g.restart(ctx, era)
	return g.Next(ctx, want)
}

func (g *guardedGenerator) restart(ctx context.Context, era int64) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.era < era {
		_ = g.current.Close(ctx) // Numbers that cannot be handed back are only a gap.
		g.current, g.era = g.start(), era
	}
}

func (g *guardedGenerator) Close(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.current.Close(ctx)
}
