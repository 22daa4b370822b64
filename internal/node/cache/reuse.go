package cache

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"duan/internal/lib/bounded"
	"duan/internal/link"
	"duan/internal/store"
)

// memoSize is about what one memo takes, the cache's own share included.
const memoSize = 200

// Memo says which link answered a request. It is only a hint: whoever reads one
// checks it against the link.
type Memo struct {
	Digest store.Digest
	Ref    link.Ref
}

// Reuse remembers memos for a window, which each use renews. It is safe for
// concurrent use.
type Reuse struct {
	memos bounded.Cache[store.Digest, link.Ref]
}

// NewReuse returns a Reuse of about size bytes.
func NewReuse(size uint64, window time.Duration, now func() time.Time) *Reuse {
	return &Reuse{memos: otter.Must(&otter.Options[store.Digest, link.Ref]{
		MaximumSize:      int(max(size/memoSize, 1)),
		ExpiryCalculator: otter.ExpiryAccessing[store.Digest, link.Ref](window),
		Clock:            clock(now),
	})}
}

// Recall returns, for each digest in turn, its link or a zero Ref.
func (r *Reuse) Recall(_ context.Context, digests []store.Digest) []link.Ref {
	refs := make([]link.Ref, len(digests))
	for i, d := range digests {
		refs[i], _ = r.memos.GetIfPresent(d)
	}
	return refs
}

// Remember keeps memos.
func (r *Reuse) Remember(_ context.Context, memos []Memo) {
	for _, m := range memos {
		r.memos.Set(m.Digest, m.Ref)
	}
}

// Close stops the cache's background work.
func (r *Reuse) Close() { r.memos.StopAllGoroutines() }

// clock is an otter.Clock.
type clock func() time.Time

func (c clock) NowNano() int64 { return c().UnixNano() }

func (clock) Tick(every time.Duration) <-chan time.Time { return time.Tick(every) }
