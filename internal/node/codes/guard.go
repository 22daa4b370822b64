package codes

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"duan/internal/store"
)

const (
	// CheckpointEvery is how often a node should call Guard.Checkpoint.
	CheckpointEvery = time.Minute
	// Small leases share a checkpoint, for up to sharedNumbers numbers and sharedFor.
	sharedNumbers = 1000
	sharedFor     = time.Second
)

// GuardConfig is what a Guard is made from.
type GuardConfig struct {
	Options Options
	Records store.Records
	// LastWrite returns a time at which a store without a checkpoint, as those of
	// format 1 are, was still in use. It is zero for a new store.
	LastWrite func(context.Context) (time.Time, error)
	// Memory is what Remember was last given for this store.
	Memory   Memory
	Remember func(Memory) error
	Log      *slog.Logger
	Now      func() time.Time
}

// Guard is the Leaser that keeps a restored store from leasing the numbers of
// links that it has lost. It is safe for concurrent use.
type Guard struct {
	config GuardConfig
	leaser *StoreLeaser
	leaper leaper

	mu sync.Mutex
	// last is the checkpoint as this node last saw it.
	last   checkpoint
	memory Memory
	// started is set once a checkpoint of this run has been written.
	started bool
	// leaseEnd is where this run's last lease ended.
	leaseEnd    uint64
	leasedAgain bool

	// checkedAt is the time of the last checkpoint, in microseconds. breaks counts the
	// checkpoints after which numbers that were leased earlier are not to be used.
	checkedAt, breaks atomic.Int64
}

// NewGuard returns a guard that has tried to write its first checkpoint. If the
// store takes no writes, as on a full disk, the first lease tries again.
func NewGuard(ctx context.Context, config GuardConfig) (*Guard, error) {
	shape, err := config.Options.shape(Secret{})
	if err != nil {
		return nil, err
	}
	g := &Guard{config: config, memory: config.Memory, leaper: leaper{config.Options, len(shape.alphabet)}}
	if g.leaser, err = NewStoreLeaser(ctx, config.Records, config.Options.OwnStripe()); err != nil {
		return nil, err
	}
	g.last, err = store.LoadOrZero[checkpoint](ctx, config.Records, store.KindSystem, checkpointName)
	if err != nil {
		return nil, err
	}
	if err := g.Checkpoint(ctx); err != nil {
		config.Log.Warn("the counter's checkpoint was not written, and will be tried again", "error", err)
	}
	return g, nil
}

// RestoredAt returns when the store's last restore was noticed, or zero.
func (g *Guard) RestoredAt() time.Time {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.last.RestoredAt
}

// Clock returns the clock for snowflake ids. A restored store has lost the leases
// that guard against a clock which has stepped back, so if it is behind the data
// folder's last checkpoint, it is held at a time that no id has had.
func (g *Guard) Clock() func() time.Time {
	now, last := g.config.Now, g.config.Memory.At
	if !now().Before(last) {
		return now
	}
	unused := last.Add(2 * CheckpointEvery)
	return func() time.Time {
		if t := now(); t.After(unused) {
			return t
		}
		return unused
	}
}

// Lease implements Leaser. The store is checked after the lease, so that no
// restore can come between the two unnoticed.
func (g *Guard) Lease(ctx context.Context, count, floor uint64) (uint64, error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if !g.started {
		if err := g.checkpoint(ctx, false); err != nil {
			return 0, err
		}
	}
	for {
		first, err := g.leaser.Lease(ctx, count, max(floor, g.last.Floor))
		if err != nil {
			return 0, err
		}
		end := first + count*g.leaser.stripe.Step
		g.leasedAgain = g.leasedAgain || first < g.leaseEnd
		g.leaseEnd = end
		if g.leasedAgain || end > g.memory.Ceiling || g.config.Now().Sub(g.memory.At).Abs() > sharedFor {
			if err := g.checkpoint(ctx, false); err != nil {
				return 0, err
			}
		}
		if first >= g.last.Floor {
			return first, nil
		}
	}
}

// Return implements Leaser.
func (g *Guard) Return(ctx context.Context, next, end uint64) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	// The memory goes first, or a crash in between would look like a restore.
	g.leaseEnd = next
	g.memory.Leased = next
	if err := g.config.Remember(g.memory); err != nil {
		return err
	}
	return g.leaser.Return(ctx, next, end)
}

// Checkpoint notes in the store that it is in use, and deals with any restore.
func (g *Guard) Checkpoint(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.checkpoint(ctx, false)
}

// era returns a number that changes when all earlier leases have become unsafe.
func (g *Guard) era(ctx context.Context) (int64, error) {
	var err error
	if isOverdue(time.UnixMicro(g.checkedAt.Load()), g.config.Now()) {
		err = g.Checkpoint(ctx)
	}
	return g.breaks.Load(), err
}

// Close writes the last checkpoint. No lease may follow it.
func (g *Guard) Close(ctx context.Context) error {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.checkpoint(ctx, true)
}

func (g *Guard) checkpoint(ctx context.Context, stopping bool) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	var found history
	written, err := store.Modify(ctx, g.config.Records, store.KindSystem, checkpointName, func(c *checkpoint) (err error) {
		if found, err = g.readHistory(ctx, *c); err != nil {
			return err
		}
		c.Floor = g.leaper.floor(found)
		if found.restored() {
			c.RestoredAt = found.now
		}
		c.Marked = false
		c.Serial = max(c.Serial, g.memory.Serial) + 1
		c.At = found.now
		c.Stopped = stopping
		return nil
	})
	if err != nil {
		return err
	}
	if found.restored() {
		g.config.Log.Warn("the store has been restored or moved; the counter passes over any codes that it has lost",
			"storeAsOf", found.stored.At, "from", found.highest, "to", max(written.Floor, found.highest))
	}
	if found.restored() || found.resumed() {
		g.breaks.Add(1)
	}
	g.checkedAt.Store(written.At.UnixMicro())
	g.last = written
	g.started = true
	g.leasedAgain = false
	g.remember(written, found.highest)
	return nil
}

func (g *Guard) readHistory(ctx context.Context, stored checkpoint) (h history, err error) {
	h = history{
		stored: stored, memory: g.memory, starting: !g.started, leasedAgain: g.leasedAgain,
		now: g.config.Now().UTC(),
	}
	if h.highest, err = highestCount(ctx, g.config.Records); err != nil {
		return h, err
	}
	h.highest = max(h.highest, stored.Floor)
	if stored.At.IsZero() {
		h.stored.At, err = g.config.LastWrite(ctx)
	}
	if h.stored.At.IsZero() {
		h.stored.At = h.now
	}
	return h, err
}

func (g *Guard) remember(written checkpoint, highest uint64) {
	g.memory = Memory{
		Serial: written.Serial, At: written.At,
		Leased: g.leaseEnd, Ceiling: max(highest, written.Floor),
	}
	if !written.Stopped {
		g.memory.Ceiling += sharedNumbers * g.leaser.stripe.Step
	}
	// The store's checkpoint still guards a restore, so creates go on.
	if err := g.config.Remember(g.memory); err != nil {
		g.config.Log.Warn("the data folder could not note how far the counter is", "error", err)
	}
}
