package ratelimit

import (
	"context"
	"math"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/time/rate"

	"duan/internal/lib/bounded"
	"duan/internal/link"
)

// Bucket names a token bucket. It is a keyed hash, so it reveals no address.
type Bucket [16]byte

// Allowance is how a bucket fills, and how much it holds.
type Allowance struct {
	link.Rate
	Burst int
}

// Limiter keeps token buckets.
type Limiter interface {
	// Take removes n tokens, or returns how long it is until it could. With n of
	// 0 it removes none, and answers as for 1.
	Take(ctx context.Context, bucket Bucket, allowance Allowance, n int) time.Duration
}

// maxBuckets bounds one limiter, at some 10 MB. Under a flood of new addresses
// the cache keeps the buckets that are used most.
const maxBuckets = 50_000

// localLimiter keeps buckets in this node's memory, each until it is full again.
type localLimiter struct {
	buckets bounded.Cache[Bucket, *rate.Limiter]
	now     func() time.Time
}

func newLocalLimiter(now func() time.Time) *localLimiter {
	refilled := func(e otter.Entry[Bucket, *rate.Limiter]) time.Duration {
		return time.Second + seconds(float64(e.Value.Burst())/float64(e.Value.Limit()))
	}
	return &localLimiter{now: now, buckets: otter.Must(&otter.Options[Bucket, *rate.Limiter]{
		MaximumSize: maxBuckets, ExpiryCalculator: otter.ExpiryAccessingFunc(refilled),
	})}
}

func seconds(s float64) time.Duration { return time.Duration(math.Ceil(s * float64(time.Second))) }

func (l *localLimiter) Take(_ context.Context, bucket Bucket, a Allowance, n int) time.Duration {
	limiter, known := l.buckets.GetIfPresent(bucket)
	if !known && n == 0 {
		return 0
	} else if !known {
		limiter, _ = l.buckets.SetIfAbsent(bucket, rate.NewLimiter(rate.Limit(float64(a.Count)/a.Per.Seconds()), a.Burst))
	}
	now := l.now()
	if n > 0 && limiter.AllowN(now, n) {
		return 0
	}
	lacking := float64(max(n, 1)) - limiter.TokensAt(now)
	if n == 0 && lacking <= 0 {
		return 0
	}
	return max(seconds(lacking/float64(limiter.Limit())), time.Millisecond)
}
