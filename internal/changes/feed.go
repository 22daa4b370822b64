// Package changes keeps what nodes hold in memory in step with the store. A
// change holds on the node that made it before the maker is answered.
package changes

import (
	"context"
	"errors"
	"sync"
	"time"
)

// Topic is a kind of thing that nodes hold in memory. The names are stored.
type Topic string

// The topics.
const (
	Links   Topic = "links"
	Bans    Topic = "bans"
	Keys    Topic = "keys"
	Users   Topic = "users"
	Domains Topic = "domains"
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

const refreshTimeout = 10 * time.Second

// Feed passes changes to their followers. It is safe for concurrent use once
// every Follow has returned.
type Feed struct {
	followers map[Topic]*follower
}

// NewFeed returns a feed with no followers.
func NewFeed() *Feed { return &Feed{followers: make(map[Topic]*follower)} }

// Follow sets a topic's follower, and has it read everything.
func (f *Feed) Follow(ctx context.Context, topic Topic, refresh Follower) error {
	f.followers[topic] = &follower{refresh: refresh}
	return refresh(ctx, nil)
}

// Make runs write, which changes the named things in the store.
func (f *Feed) Make(ctx context.Context, change Change, write func(context.Context) error) error {
	err := write(ctx)
	// Even a failed write may have been committed, and a caller who leaves must
	// not leave the node behind the store.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshTimeout)
	defer cancel()
	return errors.Join(err, f.tell(ctx, change))
}

func (f *Feed) tell(ctx context.Context, change Change) error {
	follower := f.followers[change.Topic]
	if follower == nil {
		return nil
	}
	follower.mu.Lock()
	defer follower.mu.Unlock()
	return follower.refresh(ctx, change.Names)
}

// Lag returns how long work that began before a change may take to end.
func (f *Feed) Lag() time.Duration { return 250 * time.Millisecond }
