package shared

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"duan/internal/code"
)

// blockLeases is how many leases Redis hands out for each write to the store.
const blockLeases = 100

// takeScript takes ARGV[1] numbers from the block, and returns the block's first
// number and how many were taken before. The first stays text, since Lua's
// numbers hold only 53 bits.
var takeScript = redis.NewScript(`
local block = redis.call('HMGET', KEYS[1], 'first', 'size', 'used')
if not block[1] or block[3] + ARGV[1] > block[2] + 0 then return false end
redis.call('HINCRBY', KEYS[1], 'used', ARGV[1])
return {block[1], block[3]}`)

// Counter is a code.Leaser in Redis. It counts only within a block that has been
// leased from the store, so the store's counter is a high-water mark: a flushed
// Redis starts above it, and while Redis is away, leases come from the store.
type Counter struct {
	Redis  *Redis
	Store  code.Leaser
	Stripe code.Stripe

	mu sync.Mutex
	// seen is above every number that this node has leased.
	seen uint64
}

// Lease implements code.Leaser.
func (c *Counter) Lease(ctx context.Context, count, floor uint64) (first uint64, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	defer func() {
		if err == nil {
			c.seen = first + count*c.Stripe.Step
		}
	}()
	key := c.Redis.prefix + "counter:" + c.Stripe.String()
	var block []string
	err = c.Redis.call(ctx, func(ctx context.Context) (err error) {
		block, err = takeScript.Run(ctx, c.Redis.client, []string{key}, count).StringSlice()
		return err
	})
	if err != nil && !errors.Is(err, redis.Nil) {
		return c.Store.Lease(ctx, count, floor)
	}
	if len(block) == 2 {
		start, errStart := strconv.ParseUint(block[0], 10, 64)
		used, errUsed := strconv.ParseUint(block[1], 10, 64)
		// A block that lies behind this node is old data.
		if first = start + used*c.Stripe.Step; errStart == nil && errUsed == nil && first >= max(floor, c.seen) {
			return first, nil
		}
	}
	size := max(count, min(count*blockLeases, 1e9))
	if first, err = c.Store.Lease(ctx, size, floor); err == nil {
		c.Redis.pipeline(ctx, func(ctx context.Context, p redis.Pipeliner) {
			p.HSet(ctx, key, "first", first, "size", size, "used", count)
		})
	}
	return first, err
}

// Return implements code.Leaser. Other nodes share the block, so nothing goes back.
func (c *Counter) Return(context.Context, uint64, uint64) error { return nil }
