package redis

import (
	"context"
	"errors"
	"strconv"
	"sync"

	"github.com/redis/go-redis/v9"

	"duan/internal/node/codes"
)

// blockLeases is how many leases Redis hands out for each write to the store.
const blockLeases = 100

// readRun names this run of the server. A block from another run is what a saved
// file or a lagging replica held, so some of its free numbers may have been taken.
// Where INFO is forbidden the run is empty, and the store refuses such repeats.
const readRun = `
local info = redis.pcall('INFO', 'server')
local run = type(info) == 'string' and string.match(info, 'run_id:(%w+)') or ''`

// takeScript takes ARGV[1] numbers from the block, and returns the block's first
// number and how many were taken before. The first stays text, since Lua's
// numbers hold only 53 bits.
var takeScript = redis.NewScript(readRun + `
local block = redis.call('HMGET', KEYS[1], 'first', 'size', 'used', 'run')
if block[4] ~= run or block[3] + ARGV[1] > block[2] + 0 then return false end
redis.call('HINCRBY', KEYS[1], 'used', ARGV[1])
return {block[1], block[3]}`)

// fillScript starts a block, given its first number, its size and how many are taken.
var fillScript = redis.NewScript(readRun + `
return redis.call('HSET', KEYS[1], 'first', ARGV[1], 'size', ARGV[2], 'used', ARGV[3], 'run', run)`)

// Counter is a codes.Leaser in Redis. It counts only within a block that has been
// leased from the store, so the store's counter is a high-water mark: a Redis
// that was flushed or restarted starts above it, and while Redis is away, leases
// come from the store.
type Counter struct {
	Redis  *Redis
	Store  codes.Leaser
	Stripe codes.Stripe

	mu sync.Mutex
	// seen is above every number that this node has leased.
	seen uint64
}

// Lease implements codes.Leaser.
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
		// A block can lie behind a node that has leased from the store meanwhile.
		if first = start + used*c.Stripe.Step; errStart == nil && errUsed == nil && first >= max(floor, c.seen) {
			return first, nil
		}
	}
	size := max(count, min(count*blockLeases, 1e9))
	if first, err = c.Store.Lease(ctx, size, floor); err == nil {
		c.Redis.pipeline(ctx, func(ctx context.Context, p redis.Pipeliner) {
			fillScript.Eval(ctx, p, []string{key}, first, size, count)
		})
	}
	return first, err
}

// Return implements codes.Leaser. Other nodes share the block, so nothing goes back.
func (c *Counter) Return(context.Context, uint64, uint64) error { return nil }
