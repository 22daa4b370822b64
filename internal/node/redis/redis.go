// Package redis is what nodes share through Redis or Valkey: a second level of
// cache, rate limits, and a counter. Redis is never the record. Each part gives
// right answers when it is down, flushed, or back with old data.
package redis

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"golang.org/x/time/rate"
)

const (
	callTimeout = 300 * time.Millisecond
	// After a failure, Redis is left alone for rest, so that its absence costs
	// few requests a wait.
	rest = time.Second
	// maxLater bounds the writes that wait; more are dropped.
	maxLater = 4096
)

var errResting = errors.New("redis failed a moment ago")

// Redis is a connection to Redis. It is safe for concurrent use.
type Redis struct {
	// Failures counts the calls that failed.
	Failures atomic.Int64

	client redis.UniversalClient
	// prefix keeps apart the stores that use one Redis.
	prefix    string
	log       *slog.Logger
	complaint rate.Sometimes
	restUntil atomic.Int64
	// timeout is callTimeout, unless a test needs more patience.
	timeout atomic.Int64
	later   chan func(context.Context, redis.Pipeliner)
	stop    context.CancelFunc
	writing sync.WaitGroup
}

// Open connects in the background, so that a node starts although Redis is down.
func Open(address, storeID string, log *slog.Logger) (*Redis, error) {
	parsed, err := ParseAddress(address)
	if err != nil {
		return nil, err
	}
	if len(parsed.ignored) > 0 {
		log.Warn("duan talks only to Redis's masters, and ignores these options", "options", parsed.ignored)
	}
	logging.Disable()
	r := &Redis{
		client: parsed.newClient(), prefix: "duan:" + storeID + ":", log: log,
		complaint: rate.Sometimes{Interval: 30 * time.Second}, later: make(chan func(context.Context, redis.Pipeliner), maxLater),
	}
	r.timeout.Store(int64(callTimeout))
	var ctx context.Context
	ctx, r.stop = context.WithCancel(context.Background())
	r.writing.Go(func() { r.write(ctx) })
	r.inBackground(func(ctx context.Context, p redis.Pipeliner) { p.Ping(ctx) })
	return r, nil
}

// Close drops the writes that wait.
func (r *Redis) Close() {
	r.stop()
	r.writing.Wait()
	r.client.Close()
}

// call runs commands with a short timeout. redis.Nil is returned, but is no failure.
func (r *Redis) call(ctx context.Context, commands func(context.Context) error) error {
	if time.Now().UnixNano() < r.restUntil.Load() {
		return errResting
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Duration(r.timeout.Load()))
	defer cancel()
	err := commands(ctx)
	if err != nil && !errors.Is(err, redis.Nil) {
		r.Failures.Add(1)
		r.restUntil.Store(time.Now().Add(rest).UnixNano())
		r.complaint.Do(func() { r.log.Warn("Redis is not answering; going on without it", "error", err) })
	}
	return err
}

func (r *Redis) pipeline(ctx context.Context, commands func(context.Context, redis.Pipeliner)) {
	_ = r.call(ctx, func(ctx context.Context) error {
		p := r.client.Pipeline()
		commands(ctx, p)
		_, err := p.Exec(ctx)
		return err
	})
}

// inBackground queues a write that nobody waits for.
func (r *Redis) inBackground(command func(context.Context, redis.Pipeliner)) {
	select {
	case r.later <- command:
	default:
	}
}

func (r *Redis) write(ctx context.Context) {
	for {
		select {
		case first := <-r.later:
			r.pipeline(ctx, func(ctx context.Context, p redis.Pipeliner) {
				first(ctx, p)
				for range min(len(r.later), 500) {
					(<-r.later)(ctx, p)
				}
			})
		case <-ctx.Done():
			return
		}
	}
}
