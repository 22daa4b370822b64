package webhooks

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"duan/internal/store"
	"duan/internal/store/outbox"
)

func (f *fixture) receiveWith(handler http.HandlerFunc) {
	receiver := httptest.NewServer(handler)
	f.t.Cleanup(receiver.Close)
	f.hook.URL = receiver.URL
}

// sizedItems makes each event an item that holds its position, padded to the size that sizeAt gives.
func (f *fixture) sizedItems(sizeAt func(position int) int) {
	items := func(_ context.Context, e eventEntry, low, high int, _ audience) (items []item, _ error) {
		for at := int(e.Start) + low; at < int(e.Start)+high; at++ {
			items = append(items, item{id: fmt.Sprint(at), json: fmt.Append(nil, at, strings.Repeat(" ", sizeAt(at)))})
		}
		return items, nil
	}
	f.queues[outbox.LinkCreated] = newEventQueue(f.events, items)
}

// receiveUpTo answers 413 to bodies over a size, and collects the items of the others.
func (f *fixture) receiveUpTo(size int) (got *[]int, refused *int) {
	got, refused = new([]int), new(int)
	f.receiveWith(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var delivery struct{ Data []int }
		if len(body) > size || json.Unmarshal(body, &delivery) != nil {
			*refused++
			w.WriteHeader(http.StatusRequestEntityTooLarge)
		}
		*got = append(*got, delivery.Data...)
	})
	return got, refused
}

func TestDeliveriesStayUnder64kBAndAreSplitAfter413(t *testing.T) {
	for size, mostRefused := range map[int]int{64_000: 0, 10_000: 3} {
		f := newFixture(t)
		f.sizedItems(func(at int) int { return at * 37 % 4000 })
		got, refused := f.receiveUpTo(size)
		f.add(150)
		f.add(50)
		f.pass(0)
		if len(*got) != 200 || !slices.IsSorted(*got) || *refused > mostRefused {
			t.Errorf("a receiver of %d bytes refused %d deliveries, and got %v", size, *refused, *got)
		}
	}
}

func TestAnOutsizedEventThatIsRefusedHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	f.sizedItems(func(at int) int { return at % 2 * 100_000 })
	got, _ := f.receiveUpTo(64_000)
	f.add(3)
	f.pass(0)
	if state := f.pass(0); !slices.Equal(*got, []int{0, 2}) || state.Dropped != 1 {
		t.Errorf("the receiver got %v, and %d events are dropped", *got, state.Dropped)
	}
}

func TestADamagedEntryIsGivenUpAndHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	items := func(_ context.Context, e eventEntry, _, _ int, _ audience) ([]item, error) {
		_, err := outbox.EventsOf(e)
		return []item{{json: fmt.Append(nil, e.Start)}}, err
	}
	f.queues[outbox.LinkCreated] = newEventQueue(f.events, items)
	got, _ := f.receiveUpTo(64_000)
	for _, events := range []string{"[{}]", "damaged", "[]", "[{}]"} {
		f.check(f.events.Append(t.Context(), 1, []byte(events)))
	}
	if state := f.pass(0); !slices.Equal(*got, []int{0, 3}) || state.Dropped != 2 {
		t.Errorf("the receiver got %v, and %d events are dropped", *got, state.Dropped)
	}
}

func TestAnEntryWithADamagedHeadHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	items := func(_ context.Context, e eventEntry, _, _ int, _ audience) ([]item, error) {
		_, err := outbox.EventsOf(e)
		return []item{{json: fmt.Append(nil, e.Start)}}, err
	}
	f.queues[outbox.LinkCreated] = newEventQueue(f.events, items)
	got, _ := f.receiveUpTo(64_000)
	add := func() { f.check(f.events.Append(t.Context(), 1, []byte("[{}]"))) }
	for range 3 {
		add()
	}
	records, err := f.records.ListRecords(t.Context(), store.RecordQuery{Kind: store.KindLinkCreated, Limit: 3})
	f.check(err)
	for _, firstOrLast := range []store.Record{records[0], records[2]} {
		firstOrLast.Body = []byte("damaged")
		f.check(f.records.PutRecord(t.Context(), firstOrLast))
	}
	add()
	if state := f.pass(0); !slices.Equal(*got, []int{1, 1002}) || state.Waiting != 0 || state.Dropped == 0 {
		t.Errorf("the receiver got %v, and the webhook is %+v", *got, state)
	}
}

func TestTheAnswer101IsAFailure(t *testing.T) {
	f := newFixture(t)
	f.receiveWith(func(w http.ResponseWriter, _ *http.Request) {
		conn, _, _ := http.NewResponseController(w).Hijack()
		defer conn.Close()
		fmt.Fprint(conn, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\r\n")
		_, _ = io.Copy(io.Discard, conn) // It stays open until duan hangs up.
	})
	f.add(1)
	if state := f.pass(0); state.Failures != 1 || state.Deliveries[0].Status != http.StatusSwitchingProtocols {
		t.Errorf("the webhook is %+v", state)
	}
}

func TestRetryAfterIsObeyed(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"120": 2 * time.Minute, "Fri, 15 Jan 2027 09:00:00 GMT": time.Hour, "9999999": longestRetryAfter,
	} {
		f := newFixture(t)
		f.receiveWith(func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", header)
			w.WriteHeader(http.StatusTooManyRequests)
		})
		f.add(1)
		if got := f.pass(0).NextTryAt.Sub(f.clock); got != want {
			t.Errorf("after %q the next try is in %v, want %v", header, got, want)
		}
	}
}

func TestTheAnswer410PausesAWebhookWhoseEventsThenWait(t *testing.T) {
	f := newFixture(t)
	f.status = http.StatusGone
	f.add(3)
	f.pass(0)
	if state := f.pass(3 * patience); !state.Paused || state.Waiting != 3 || len(f.tries) != 1 {
		t.Errorf("after %d tries the webhook is %+v", len(f.tries), state)
	}
}
