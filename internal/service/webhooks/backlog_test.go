package webhooks

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/service/accounts"

	"duan/internal/store"
	"duan/internal/store/outbox"
	"duan/internal/store/sequence"
	"duan/internal/store/sqlstore"
)

// fixture is one webhook on a real store, with a clock that the test moves. Its items are their positions.
type fixture struct {
	*Service
	t      *testing.T
	hook   *hook
	events *outbox.Queue
	// changes is a second type of event, which the receiver always takes.
	changes *outbox.Queue
	clock   time.Time
	status  int
	// tries are the times at which the receiver was asked.
	tries []time.Time
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, clock: time.Unix(1_800_000_000, 0), status: http.StatusServiceUnavailable}
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		if strings.Contains(string(body), string(outbox.LinkChanged)) {
			return
		}
		f.tries = append(f.tries, f.clock)
		w.WriteHeader(f.status)
	}))
	t.Cleanup(receiver.Close)
	db, err := sqlstore.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	f.check(err)
	t.Cleanup(func() { _ = db.Close() })
	now := func() time.Time { return f.clock }
	f.events = outbox.New(outbox.Config{Store: db, Now: now}).Queue(outbox.LinkCreated)
	f.changes = sequence.New[outbox.NoNote](db, store.KindLinkChanged, now)
	positions := func(_ context.Context, e eventEntry, low, high int, _ audience) (items []item, _ error) {
		for i := low; i < high; i++ {
			id := fmt.Sprint(int(e.Start) + i)
			items = append(items, item{id: id, json: []byte(id)})
		}
		return items, nil
	}
	f.Service = &Service{
		records: db, registry: NewRegistry(db), log: slog.New(slog.DiscardHandler), now: now, name: "node",
		adminPoster: newPoster(Networks{netip.MustParsePrefix("127.0.0.1/32")}.Check, now),
		queues: map[outbox.Type]queue{
			outbox.LinkCreated: newEventQueue(f.events, positions),
			outbox.LinkChanged: newEventQueue(f.changes, positions),
		},
	}
	f.hook = &hook{ID: "a", URL: receiver.URL, Events: outbox.Types, Secret: "whsec_a2V5"}
	f.check(f.startProgress(t.Context(), f.hook))
	record, err := store.Encode(store.KindSystem, hookListName, hookList{Hooks: []hook{*f.hook}})
	f.check(err)
	f.check(db.PutRecord(t.Context(), record))
	f.check(f.registry.Refresh(t.Context(), nil))
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) add(events int) { f.check(f.events.Append(f.t.Context(), events, []byte("[]"))) }

// pass lets time pass, and then does what a node would.
func (f *fixture) pass(d time.Duration) Webhook {
	f.clock = f.clock.Add(d)
	f.check(f.Trim(f.t.Context()))
	f.check(f.drain(f.t.Context(), f.hook))
	state, err := f.describe(f.t.Context(), accounts.Actor{Role: accounts.Admin}, f.hook)
	f.check(err)
	return state
}

func TestBackoffGrowsAndEventsAreGivenUpAfterADay(t *testing.T) {
	f := newFixture(t)
	f.add(3)
	start, state := f.clock, f.pass(0)
	for state.Dropped == 0 && len(f.tries) < 100 {
		f.pass(state.NextTryAt.Sub(f.clock) - time.Second)
		state = f.pass(time.Second)
		if len(f.tries) == 20 {
			f.add(2)
		}
	}
	var pauses []time.Duration
	for i := range len(f.tries) - 1 {
		pauses = append(pauses, f.tries[i+1].Sub(f.tries[i]))
	}
	growing := pauses[0] <= firstBackoff && pauses[1] > firstBackoff && slices.IsSorted(pauses[:10])
	jittered := slices.Min(pauses[10:]) < slices.Max(pauses[10:])
	if !growing || !jittered || slices.Min(pauses[10:]) < longestBackoff*9/10 || slices.Max(pauses) > longestBackoff {
		t.Errorf("the pauses are %v", pauses)
	}
	waited := f.clock.Sub(start)
	if waited < patience || waited > patience+longestBackoff || state.Dropped != 3 || state.Waiting != 2 {
		t.Errorf("after %v, %d events are dropped and %d wait", waited, state.Dropped, state.Waiting)
	}
	f.status = http.StatusNoContent
	if state = f.pass(longestBackoff); state.Waiting != 0 || state.Failures != 0 || state.Deliveries[0].Items != 2 {
		t.Errorf("once the receiver is back, the webhook is %+v", state)
	}
}

func TestAServerThatWasOffForDaysDropsNothing(t *testing.T) {
	f := newFixture(t)
	f.add(2500)
	f.status = http.StatusOK
	if state := f.pass(3 * patience); state.Dropped != 0 || state.Waiting != 0 || len(state.Deliveries) != 3 {
		t.Errorf("the webhook is %+v, want three deliveries", state)
	}
}

func TestAServerThatWasOffForDaysAfterAFailureDropsNothing(t *testing.T) {
	f := newFixture(t)
	f.add(3)
	f.pass(0)
	f.status = http.StatusOK
	if state := f.pass(3 * patience); state.Dropped != 0 || !state.Deliveries[0].Delivered {
		t.Errorf("the webhook is %+v, want its events delivered", state)
	}
}

func TestATypeThatIsRefusedHoldsUpNoOtherAndIsGivenUp(t *testing.T) {
	f := newFixture(t)
	f.add(3)
	var state Webhook
	for hour := range 25 {
		f.check(f.changes.Append(t.Context(), 1, []byte("[]")))
		state = f.pass(time.Hour)
		if state.Waiting+state.Dropped != 3 {
			t.Fatalf("after %d hours %d events wait, want only the refused ones", hour, state.Waiting)
		}
	}
	if state = f.pass(time.Hour); state.Dropped != 3 || state.Failures != 0 {
		t.Errorf("after a day %d events are dropped, with %d failures", state.Dropped, state.Failures)
	}
}

func TestABacklogIsBoundedAndWhatNobodyNeedsIsRemoved(t *testing.T) {
	f := newFixture(t)
	f.add(7)
	f.add(maxWaiting)
	if state := f.pass(time.Hour); state.Dropped != 7 || state.Waiting != maxWaiting || f.Dropped.Load() != 7 {
		t.Errorf("%d events are dropped, and %d wait", state.Dropped, state.Waiting)
	}
	if start, err := f.events.Start(t.Context()); start != 7 {
		t.Errorf("the queue starts at %d (%v), want 7", start, err)
	}
}
