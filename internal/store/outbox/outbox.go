// Package outbox queues an event for every write that a webhook waits for, at least once.
//
// A write and its event cannot commit together on every store. So the event is stored
// as an intent before the write, and is queued after it. If the node dies in between,
// any node finds the intent, looks whether the write took place, and queues the event.
package outbox

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"sync"
	"time"

	"duan/internal/link"
	"duan/internal/store"
	"duan/internal/store/ledger"
	"duan/internal/store/sequence"
)

const (
	// maxHeld bounds the events in memory. Further ones are left to Recover.
	maxHeld = 200_000
	// entrySize is the most events in one entry of a queue.
	entrySize = 1000
	// storeTimeout bounds one write to a queue.
	storeTimeout = sequence.MinAge / 2
)

// Config is what an Outbox is made from.
type Config struct {
	Store  store.Store
	Ledger *ledger.Ledger
	// IDOf returns the key that a link is stored under.
	IDOf func(link.Ref) store.ID
	// Awaited reports whether a webhook wants a type. If none does, nothing is written.
	Awaited func(Type) bool
	Now     func() time.Time
}

// Outbox is safe for concurrent use. A nil one makes writes with no events.
type Outbox struct {
	store   store.Store
	ledger  *ledger.Ledger
	idOf    func(link.Ref) store.ID
	awaited func(Type) bool
	now     func() time.Time

	mu sync.Mutex
	// settled are the intents whose outcome this node knows, with only the events that
	// took place, and held is how many those are.
	settled []intent
	held    int
}

// intent is the events that one write is about to cause.
type intent struct {
	Type   Type    `json:"type"`
	Events []Event `json:"events"`
	name   string
}

func intentsFrom(t time.Time) string { return fmt.Sprintf("%014x", t.UnixMicro()) }

// New returns an outbox. Its owner calls Flush often, and Recover now and then.
func New(config Config) *Outbox {
	return &Outbox{store: config.Store, ledger: config.Ledger, idOf: config.IDOf, awaited: config.Awaited, now: config.Now}
}

// Queue returns the queue of any type but LinkClicked.
func (o *Outbox) Queue(t Type) *Queue {
	return sequence.New[NoNote](o.store, queueKinds[t], o.now).PastDamage(entrySize)
}

func (o *Outbox) wants(t Type) bool { return o != nil && o.awaited(t) }

// around runs a write, which reports for each event whether it took place.
func (o *Outbox) around(ctx context.Context, t Type, events []Event, write func() ([]bool, error)) ([]bool, error) {
	in := intent{Type: t, Events: events, name: intentsFrom(o.now()) + " " + rand.Text()}
	record, err := store.Encode(store.KindIntent, in.name, in)
	if err != nil {
		return nil, err
	}
	if err := o.store.PutRecord(ctx, record); err != nil {
		return nil, err
	}
	done, err := write()
	if err != nil {
		return nil, err
	}
	in.Events = those(events, done)
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held < maxHeld {
		o.settled = append(o.settled, in)
		o.held += len(events)
	}
	return done, nil
}

func those(events []Event, done []bool) (chosen []Event) {
	for i, e := range events {
		if done[i] {
			chosen = append(chosen, e)
		}
	}
	return chosen
}

// Flush queues the events of this node's writes. After an error, Recover finds them.
func (o *Outbox) Flush(ctx context.Context) error {
	o.mu.Lock()
	settled := o.settled
	o.settled, o.held = nil, 0
	o.mu.Unlock()
	return o.queue(ctx, settled)
}

func (o *Outbox) queue(ctx context.Context, settled []intent) error {
	if len(settled) == 0 {
		return nil
	}
	byType := make(map[Type][]Event)
	names := make([]string, len(settled))
	for i, in := range settled {
		byType[in.Type] = append(byType[in.Type], in.Events...)
		names[i] = in.name
	}
	for t, events := range byType {
		for some := range slices.Chunk(events, entrySize) {
			if err := o.appendEntry(ctx, t, some); err != nil {
				return err
			}
		}
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	return o.store.DeleteRecords(ctx, store.KindIntent, names...)
}

func (o *Outbox) appendEntry(ctx context.Context, t Type, events []Event) error {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	data, err := json.Marshal(events)
	if err != nil {
		return err
	}
	return o.Queue(t).Append(ctx, len(events), data)
}
