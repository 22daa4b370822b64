package changelog

import (
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// world is a store and a clock that nodes share.
type world struct {
	*testing.T
	records store.Records
	now     time.Time
}

func newWorld(t *testing.T) *world {
	s, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return &world{T: t, records: s, now: time.Unix(1_800_000_000, 0)}
}

// everything is what a node notes when it is told to read all links again.
const everything = "*"

type node struct {
	*world
	feed *Feed
	log  *Log
	told []string
	// failure is what its follower returns.
	failure error
}

func (w *world) newNode() *node {
	feed, log, err := NewSharedFeed(w.Context(), w.records, func() time.Time { return w.now })
	must(w.T, err)
	n := &node{world: w, feed: feed, log: log}
	must(w.T, feed.Follow(w.Context(), Links, func(_ context.Context, names []string) error {
		if n.told = append(n.told, names...); names == nil {
			n.told = append(n.told, everything)
		}
		return n.failure
	}))
	n.told = nil
	return n
}

func changeOf(name string) Change { return Change{Topic: Links, Names: []string{name}} }

func (n *node) tryChange(name string, outcome error) error {
	return n.feed.Publish(n.Context(), changeOf(name), func(context.Context) error { return outcome })
}

func (n *node) change(name string) { must(n.T, n.tryChange(name, nil)) }

// poll returns what one poll has the node read again.
func (n *node) poll() []string {
	n.told = nil
	must(n.T, n.log.Poll(n.Context()))
	return n.told
}

func (n *node) wantPoll(want ...string) {
	n.Helper()
	if got := n.poll(); !slices.Equal(got, want) {
		n.Errorf("a poll read %q again, want %q", got, want)
	}
}

func (n *node) wantTrust(name string, readAt Position, want bool) {
	n.Helper()
	if got := n.log.Unchanged(name, readAt); got != want {
		n.Errorf("a copy of %s from position %d is trusted: %v, want %v", name, readAt, got, want)
	}
}

func TestAChangeHoldsAtOnceOnItsNodeAndAtTheNextPollElsewhere(t *testing.T) {
	w := newWorld(t)
	maker, other := w.newNode(), w.newNode()
	maker.change("a")
	if !slices.Equal(maker.told, []string{"a"}) {
		t.Errorf("the maker read %q again", maker.told)
	}
	maker.wantTrust("a", 0, false)
	other.wantPoll("a")
	other.wantPoll()
}

func TestChangesMadeAtOnceAllArrive(t *testing.T) {
	w := newWorld(t)
	reader := w.newNode()
	var making errgroup.Group
	var want []string
	for i := range 4 {
		maker, first := w.newNode(), len(want)
		for j := range pollPage / 5 {
			want = append(want, fmt.Sprintf("%d-%02d", i, j))
		}
		names := slices.Clone(want[first:])
		making.Go(func() (err error) {
			for _, name := range names {
				err = errors.Join(err, maker.tryChange(name, nil))
			}
			return err
		})
	}
	must(t, making.Wait())
	if got := slices.Sorted(slices.Values(reader.poll())); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAChangeWhoseNodeDiedIsWatchedForAsLongAsItCouldLand(t *testing.T) {
	w := newWorld(t)
	dying, other := w.newNode(), w.newNode()
	_, err := dying.log.append(t.Context(), entry{Change: changeOf("a")})
	must(t, err)
	nodes := []*node{other, w.newNode()}
	for _, wait := range []time.Duration{0, writeTimeout} {
		w.now = w.now.Add(wait)
		for _, n := range nodes {
			n.wantPoll("a")
			n.wantTrust("a", n.log.Position(), false)
		}
	}
	w.now = w.now.Add(watchFor)
	for _, n := range nodes {
		n.wantPoll("a")
		n.wantPoll()
		n.wantTrust("a", n.log.Position(), false)
	}
}

func TestOnlyAWriteWithAnUnknownOutcomeStaysWatched(t *testing.T) {
	w := newWorld(t)
	maker, other := w.newNode(), w.newNode()
	for name, outcome := range map[string]error{"refused": store.ErrConflict, "cut": io.ErrUnexpectedEOF} {
		if err := maker.tryChange(name, outcome); !errors.Is(err, outcome) {
			t.Fatalf("got %v, want %v", err, outcome)
		}
	}
	other.wantPoll("refused", "cut")
	other.wantPoll("cut")
}

func TestANodeAwayLongerThanTheLogIsKeptReadsEverythingAgain(t *testing.T) {
	w := newWorld(t)
	maker, neverPolled, away := w.newNode(), w.newNode(), w.newNode()
	maker.change("seen")
	away.wantPoll("seen")
	maker.change("trimmed")
	w.now = w.now.Add(keepFor + time.Hour)
	maker.change("kept")
	must(t, maker.log.Trim(t.Context()))
	if behind := away.log.Behind(); behind != keepFor+time.Hour {
		t.Errorf("the node is %v behind", behind)
	}
	for _, n := range []*node{neverPolled, away} {
		readAt := n.log.Position()
		n.wantPoll(everything)
		n.wantTrust("trimmed", readAt, false)
		if behind := n.log.Behind(); behind != 0 {
			t.Errorf("having caught up, the node is %v behind", behind)
		}
	}
	maker.change("later")
	away.wantPoll("later")
}

func TestTrimmingAnIdleLogKeepsItsPlace(t *testing.T) {
	w := newWorld(t)
	maker, other := w.newNode(), w.newNode()
	maker.change("old")
	other.wantPoll("old")
	w.now = w.now.Add(2 * keepFor)
	must(t, maker.log.Trim(t.Context()))
	maker.change("new")
	other.wantPoll("new")
}

func TestAChangeIsPassedOnAgainUntilItsFollowerTakesIt(t *testing.T) {
	w := newWorld(t)
	maker, other := w.newNode(), w.newNode()
	maker.change("a")
	other.failure = io.ErrUnexpectedEOF
	if err := other.log.Poll(t.Context()); !errors.Is(err, other.failure) {
		t.Fatalf("the poll gave %v", err)
	}
	other.failure = nil
	other.wantPoll("a")
	other.wantPoll()
}

// Such a copy is what Redis holds when it comes back with old data.
func TestACopyFromBeforeAChangeIsNeverTrusted(t *testing.T) {
	w := newWorld(t)
	maker, other := w.newNode(), w.newNode()
	maker.change("earlier")
	other.poll()
	before := other.log.Position()
	maker.change("a")
	other.poll()
	other.wantTrust("b", before, true)
	for _, n := range []*node{maker, other, w.newNode()} {
		n.wantTrust("a", before, false)
		n.wantTrust("a", before+1, false)
		n.wantTrust("a", other.log.Position(), true)
	}
}

func TestForgettingWhatChangedTrustsNoOlderCopy(t *testing.T) {
	var h history
	h.restart(0)
	for i := range Position(maxHistory + 1) {
		h.note(entry{Change: changeOf(fmt.Sprint(i)), Ends: 2*i + 1, position: 2*i + 2}, time.Time{})
	}
	if len(h.changed) > maxHistory || h.unchanged("0", 0) {
		t.Errorf("%d links are remembered, and an old copy is trusted: %v", len(h.changed), h.unchanged("0", 0))
	}
}
