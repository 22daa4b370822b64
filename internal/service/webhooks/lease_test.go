package webhooks

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/store/lease"
	"duan/internal/store/outbox"
)

// deliverWhile sends one delivery, to a receiver that runs a function before it answers.
func (f *fixture) deliverWhile(answering func()) {
	receiver := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { answering() }))
	defer receiver.Close()
	f.hook.URL = receiver.URL
	f.add(1)
	f.check(f.drain(f.t.Context(), f.hook))
}

func TestNoOtherNodeDeliversWhileASlowReceiverAnswers(t *testing.T) {
	f := newFixture(t)
	var waited atomic.Int64
	f.now = func() time.Time { return f.clock.Add(time.Duration(waited.Load())) }
	f.deliverWhile(func() {
		waited.Store(int64(leaseTime + time.Second))
		for start := time.Now(); time.Since(start) < 2*leaseTime; <-time.After(20 * time.Millisecond) {
			p, err := f.loadProgress(t.Context(), f.hook)
			if err == nil && !p.mayDeliver("other", outbox.LinkCreated, f.now()) {
				return
			}
		}
		t.Error("the lease was not renewed")
	})
}

func TestANodeThatLostItsLeaseDoesNotTakeItBack(t *testing.T) {
	f := newFixture(t)
	f.deliverWhile(func() {
		_, err := f.changeProgress(t.Context(), f.hook, func(p *progress) error {
			p.Lease = lease.Lease{Holder: "other", Until: f.now().Add(leaseTime)}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	})
	p, err := f.loadProgress(t.Context(), f.hook)
	f.check(err)
	if p.Holder != "other" || p.Positions[outbox.LinkCreated] != 1 {
		t.Errorf("the progress is %+v, want the delivery noted and the lease left alone", p)
	}
}
