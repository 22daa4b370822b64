package redis

import (
	"context"
	"encoding/hex"
	"strings"
	"time"

	"github.com/go-redis/redis_rate/v10"
	"github.com/redis/go-redis/v9"

	"duan/internal/node/ratelimit"
)

type limiter struct {
	redis    *Redis
	buckets  *redis_rate.Limiter
	fallback ratelimit.Limiter
}

// Limiter returns a limiter that all nodes share. While Redis is away, each node
// falls back on its own.
func (r *Redis) Limiter(fallback ratelimit.Limiter) ratelimit.Limiter {
	return limiter{redis: r, buckets: redis_rate.NewLimiter(ownKeys{r.client}), fallback: fallback}
}

func (l limiter) Take(ctx context.Context, bucket ratelimit.Bucket, a ratelimit.Allowance, n int) time.Duration {
	var result *redis_rate.Result
	err := l.redis.call(ctx, func(ctx context.Context) (err error) {
		limit := redis_rate.Limit{Rate: a.Count, Period: a.Per, Burst: a.Burst}
		result, err = l.buckets.AllowN(ctx, l.redis.prefix+"rate:"+hex.EncodeToString(bucket[:]), limit, n)
		return err
	})
	switch one := a.Per / time.Duration(a.Count); {
	case err != nil:
		return l.fallback.Take(ctx, bucket, a, n)
	case n == 0 && result.ResetAfter > 0:
		// A token is there once the bucket is within Burst-1 tokens of being full.
		return max(0, result.ResetAfter-one*time.Duration(a.Burst-1))
	case n > 0 && result.Allowed == 0:
		return max(result.RetryAfter, time.Millisecond)
	}
	return 0
}

// ownKeys takes off the "rate:" that redis_rate puts before a key, so that all of
// duan's keys start with "duan:", and an ACL can allow those alone.
type ownKeys struct{ redis.UniversalClient }

func (c ownKeys) Eval(ctx context.Context, script string, keys []string, args ...any) *redis.Cmd {
	return c.UniversalClient.Eval(ctx, script, ownKey(keys), args...)
}

func (c ownKeys) EvalSha(ctx context.Context, hash string, keys []string, args ...any) *redis.Cmd {
	return c.UniversalClient.EvalSha(ctx, hash, ownKey(keys), args...)
}

func ownKey(keys []string) []string { return []string{strings.TrimPrefix(keys[0], "rate:")} }
