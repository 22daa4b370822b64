package changelog

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"sync/atomic"
	"time"

	"duan/internal/store"
)

const (
	// PollEvery is how often a node should call Poll.
	PollEvery   = 250 * time.Millisecond
	pollTimeout = 3 * time.Second
	pollPage    = 200
	// reloadTimeout allows for reading hundreds of thousands of bans.
	reloadTimeout = time.Minute
	keepEntries   = 20_000
	keepFor       = 24 * time.Hour
)

// Position numbers the log's entries, from 1 and without gaps.
type Position int64

func (p Position) name() string { return fmt.Sprintf("%016d", p) }

// positionOf returns 0 for the zero record.
func positionOf(r store.Record) Position {
	position, _ := strconv.ParseInt(r.Name, 10, 64)
	return Position(position)
}

// entry says that a change is about to be made or, with Ends, that it has been.
type entry struct {
	Change
	Ends Position  `json:"ends,omitempty"`
	Time time.Time `json:"time"`

	position Position
}

// Log is one node's view of the log of changes.
type Log struct {
	// ID is random, and tells this log's positions from those of any other.
	ID string

	feed    *Feed
	records store.Records
	now     func() time.Time
	history history
	// polled is when the node last caught up, in microseconds since 1970.
	polled atomic.Int64
}

type logRecord struct {
	ID string `json:"id"`
}

// NewSharedFeed returns a feed for a store that other nodes share, and its log,
// which the caller must poll.
func NewSharedFeed(ctx context.Context, records store.Records, now func() time.Time) (*Feed, *Log, error) {
	feed := NewFeed()
	log, err := feed.OpenLog(ctx, records, now)
	if err != nil {
		return nil, nil, err
	}
	feed.Share(log)
	return feed, log, nil
}

// OpenLog returns the feed's view of the log in a store, from its present end.
func (f *Feed) OpenLog(ctx context.Context, records store.Records, now func() time.Time) (*Log, error) {
	own, err := store.Modify(ctx, records, store.KindSystem, store.ChangeLogRecord, func(r *logRecord) error {
		if r.ID != "" {
			return store.ErrUnchanged
		}
		r.ID = rand.Text()[:12]
		return nil
	})
	if err != nil {
		return nil, err
	}
	l := &Log{ID: own.ID, feed: f, records: records, now: now}
	last, err := l.restart(ctx)
	l.history.reach(last)
	return l, err
}

func (l *Log) read(ctx context.Context, q store.RecordQuery) ([]entry, error) {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	q.Kind = store.KindChange
	records, err := l.records.ListRecords(ctx, q)
	entries := make([]entry, len(records))
	for i, r := range records {
		if err == nil {
			entries[i], err = store.Decode[entry](r)
		}
		entries[i].position = positionOf(r)
	}
	return entries, err
}

// restart forgets the history, and learns which changes are under way at the
// log's end, which it returns.
func (l *Log) restart(ctx context.Context) (last Position, err error) {
	latest, err := l.read(ctx, store.RecordQuery{Reverse: true, Limit: pollPage})
	if err != nil {
		return 0, err
	}
	if len(latest) > 0 {
		last = latest[0].position
	}
	l.history.restart(last)
	for i := range latest {
		l.history.note(latest[len(latest)-1-i], l.now())
	}
	return last, nil
}

func (l *Log) append(ctx context.Context, e entry) (Position, error) {
	e.Time = l.now().UTC()
	err := store.Append(ctx, l.records, store.KindChange, func(last store.Record) (store.Record, error) {
		e.position = positionOf(last) + 1
		return store.Encode(store.KindChange, e.position.name(), e)
	})
	if err == nil {
		l.history.note(e, l.now())
	}
	return e.position, err
}

// Poll passes on what other nodes have changed. One goroutine calls it at a time.
func (l *Log) Poll(ctx context.Context) error {
	for more := true; more; {
		var err error
		if more, err = l.readOn(ctx); err != nil {
			return err
		}
	}
	if err := l.history.watch(l.now(), func(c Change) error { return l.tell(ctx, c) }); err != nil {
		return err
	}
	l.polled.Store(l.now().UnixMicro())
	return nil
}

// readOn applies a page of the log, and reports whether more may follow.
func (l *Log) readOn(ctx context.Context) (more bool, err error) {
	// The last entry seen is read again. If it has gone, this node has been away
	// longer than the log is kept, or the store has been restored.
	next := max(l.Position(), 1)
	entries, err := l.read(ctx, store.RecordQuery{After: (next - 1).name(), Limit: pollPage})
	if err != nil {
		return false, err
	} else if len(entries) == 0 && l.Position() > 0 {
		return true, l.catchUp(ctx)
	}
	for _, e := range entries {
		if e.position != next {
			return true, l.catchUp(ctx)
		}
		if next++; e.position > l.Position() {
			if err := l.apply(ctx, e); err != nil {
				return false, err
			}
		}
	}
	return len(entries) == pollPage, nil
}

func (l *Log) tell(ctx context.Context, c Change) error {
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	return l.feed.tell(ctx, c)
}

// apply leaves a change that has only begun to the watch at the end of Poll.
func (l *Log) apply(ctx context.Context, e entry) error {
	l.history.note(e, l.now())
	if e.Ends != 0 {
		if err := l.tell(ctx, e.Change); err != nil {
			return err
		}
	}
	l.history.reach(e.position)
	return nil
}

func (l *Log) catchUp(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, reloadTimeout)
	defer cancel()
	last, err := l.restart(ctx)
	if err == nil {
		err = l.feed.ReloadExcept(ctx)
	}
	if err == nil {
		l.history.reach(last)
	}
	return err
}

// Behind returns how long it is since the node last caught up with the log.
func (l *Log) Behind() time.Duration { return l.now().Sub(time.UnixMicro(l.polled.Load())) }

// Position returns the last entry that this node has acted on. Whatever is read
// from the store from now on is at least that new.
func (l *Log) Position() Position { return Position(l.history.position.Load()) }

// Unchanged reports whether a link that some node read from the store at a
// position is, as far as this node has heard, still as it was then.
func (l *Log) Unchanged(name string, readAt Position) bool { return l.history.unchanged(name, readAt) }

// Trim removes old entries, and never the last.
func (l *Log) Trim(ctx context.Context) error {
	kept, oldest := 0, l.now().Add(-keepFor)
	return store.Prune(ctx, l.records, store.KindChange, func(r store.Record) bool {
		e, _ := store.Decode[entry](r)
		kept++
		return kept > keepEntries || kept > 1 && e.Time.Before(oldest)
	})
}
