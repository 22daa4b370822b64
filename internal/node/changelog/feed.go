// Package changelog keeps what nodes hold in memory in step with the store. A
// change holds on the node that made it before the maker is answered. On a
// shared store it also goes into a log there, which every node polls, so that
// it holds everywhere within a second, with or without Redis.
//
// An entry only names what to read again. Entries have no gaps, so a node that finds its last one
// gone knows that it may have missed some, and reads everything again. After 3 seconds without the
// log, a node answers 503 to whatever needs a key. It stays ready, and serves cached redirects.
package changelog

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

// Topic is a kind of thing that nodes hold in memory. The names are stored.
type Topic string

// The topics.
const (
	Links    Topic = "links"
	Bans     Topic = "bans"
	Keys     Topic = "keys"
	Users    Topic = "users"
	Domains  Topic = "domains"
	Labels   Topic = "labels"
	Webhooks Topic = "webhooks"
)

// Change names things that may have changed. It does not say how: followers
// read them again, so neither order nor repetition matters.
type Change struct {
	Topic Topic    `json:"topic"`
	Names []string `json:"names"`
}

// Follower reads the named things again, or everything if there are no names.
type Follower func(ctx context.Context, names []string) error

// follower runs one refresh at a time, so that an older reading of the store
// cannot be applied after a newer one.
type follower struct {
	mu      sync.Mutex
	refresh Follower
}

// writeTimeout bounds a change's write, and so how long others watch for it.
const writeTimeout = 10 * time.Second

// Feed passes changes to their followers. It is safe for concurrent use once
// every Follow has returned.
type Feed struct {
	followers map[Topic]*follower
	// topics are the followed ones, in the order in which they were first read.
	topics []Topic
	// log is nil while no other node can share the store.
	log atomic.Pointer[Log]
}

// NewFeed returns a feed for a store that this node has to itself.
func NewFeed() *Feed { return &Feed{followers: make(map[Topic]*follower)} }

// Log returns the log that the feed shares its changes through, or nil.
func (f *Feed) Log() *Log { return f.log.Load() }

// Share has the feed put its changes in a log from OpenLog, which the caller must then poll.
func (f *Feed) Share(l *Log) {
	l.polled.Store(l.now().UnixMicro())
	f.log.Store(l)
}

// Follow sets a topic's follower, and has it read everything.
func (f *Feed) Follow(ctx context.Context, topic Topic, refresh Follower) error {
	f.followers[topic] = &follower{refresh: refresh}
	f.topics = append(f.topics, topic)
	return refresh(ctx, nil)
}

// Publish runs write, which changes the named things in the store, and has every node read them again.
//
// A change and its entry cannot commit together on every store. So it is logged
// before the write, and again after. If this node dies in between, the others
// go on reading those things again for as long as the write could take.
func (f *Feed) Publish(ctx context.Context, change Change, write func(context.Context) error) error {
	if f.followers[change.Topic] == nil {
		return fmt.Errorf("nothing follows the topic %q, so no node would learn of the change", change.Topic)
	}
	ctx, cancel := context.WithTimeout(ctx, writeTimeout)
	defer cancel()
	var begun Position
	var err error
	if log := f.Log(); log != nil {
		if begun, err = log.append(ctx, entry{Change: change}); err != nil {
			return err
		}
	}
	err = write(ctx)
	// Even a failed write may have been committed, and a caller who leaves must
	// not leave the nodes behind the store.
	ctx, cancel = context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	if log := f.Log(); log != nil && isSettled(err) {
		// Without this entry the change stays open, which is as good.
		_, _ = log.append(ctx, entry{Change: change, Ends: begun})
	}
	return errors.Join(err, f.tell(ctx, change))
}

// isSettled reports whether a write's outcome is known. After any other error,
// such as a broken connection, the store may still be about to commit it.
func isSettled(err error) bool {
	_, refused := errors.AsType[*fault.Error](err)
	return err == nil || refused || errors.Is(err, store.ErrConflict) || errors.Is(err, store.ErrNotFound)
}

func (f *Feed) tell(ctx context.Context, change Change) error {
	follower := f.followers[change.Topic]
	if follower == nil { // a topic of a newer node
		return nil
	}
	follower.mu.Lock()
	defer follower.mu.Unlock()
	return follower.refresh(ctx, change.Names)
}

// ReloadExcept has every follower read everything, but those of the excepted topics.
func (f *Feed) ReloadExcept(ctx context.Context, except ...Topic) error {
	for _, topic := range f.topics {
		if slices.Contains(except, topic) {
			continue
		}
		if err := f.tell(ctx, Change{Topic: topic}); err != nil {
			return err
		}
	}
	return nil
}
