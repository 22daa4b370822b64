package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// ledger sends steady creates and visits, and keeps what it was told, so that
// the store can be held to it afterwards.
type ledger struct {
	t    *testing.T
	port port
	// steps counts the links that were made and then visited. failures counts the
	// requests that got an honest refusal, or no answer.
	steps, failures atomic.Int64
	halt            atomic.Bool
	running         sync.WaitGroup

	mu    sync.Mutex
	links []*ledgerLink
}

type ledgerLink struct {
	link
	keyed bool
	// Its clicks must end up between these.
	least, most atomic.Int64
}

func startLedger(t *testing.T, p port) *ledger {
	l := &ledger{t: t, port: p}
	for client := range 4 {
		l.running.Go(func() {
			pace := time.Tick(10 * time.Millisecond)
			for n := 0; !l.halt.Load(); n++ {
				request := newLink{LongURL: example(fmt.Sprint(client, "-", n))}
				if n%2 == 0 {
					request.IdempotencyKey, request.Reuse = request.LongURL, new(false)
				}
				// A create that fails is sent again, as a careful client would.
				for <-pace; !l.halt.Load() && !l.step(request); {
					<-pace
				}
			}
		})
	}
	t.Cleanup(l.stop)
	return l
}

func (l *ledger) stop() {
	l.halt.Store(true)
	l.running.Wait()
}

// excuses reports whether an answer is one that a failure may cause.
func (l *ledger) excuses(resp response, err error) bool {
	if isUnreachable(err) || resp.status == http.StatusBadGateway || resp.status == http.StatusServiceUnavailable {
		l.failures.Add(1)
		return true
	}
	return false
}

func (l *ledger) fail(format string, args ...any) {
	l.t.Errorf(format, args...)
	l.halt.Store(true)
}

// step makes a link and visits it, and reports whether it was made. An older link
// is visited either way.
func (l *ledger) step(request newLink) bool {
	made, resp, err := l.port.api.tryCreate(request)
	fresh := &ledgerLink{link: made, keyed: request.IdempotencyKey != ""}
	if !l.excuses(resp, err) && (err != nil || made.LongURL != request.LongURL) {
		l.fail("creating %+v gave %v, %v", request, resp, err)
	}
	l.mu.Lock()
	if err == nil {
		l.links = append(l.links, fresh)
	}
	known := l.links
	l.mu.Unlock()
	if err == nil && l.visit(fresh) {
		l.steps.Add(1)
	}
	if len(known) > 0 {
		l.visit(known[rand.IntN(len(known))])
	}
	return err == nil
}

func (l *ledger) visit(target *ledgerLink) bool {
	resp, err := l.port.visits.send(l.port.visits.request(http.MethodGet, target.Code))
	if resp.status != http.StatusServiceUnavailable {
		target.most.Add(1)
	}
	if l.excuses(resp, err) {
		return false
	} else if resp.status != http.StatusFound || resp.header.Get("Location") != target.LongURL {
		l.fail("%s gave %v, want 302 to %s", target.Code, resp, target.LongURL)
	}
	target.least.Add(1)
	return true
}

// await waits until one of the ledger's counts has grown by n.
func (l *ledger) await(count *atomic.Int64, n int64) {
	l.t.Helper()
	goal := count.Load() + n
	eventually(l.t, func() error {
		if l.halt.Load() {
			l.t.FailNow()
		} else if now := count.Load(); now < goal {
			return fmt.Errorf("the load is at %d of %d", now, goal)
		}
		return nil
	})
}

func (l *ledger) awaitSteps() {
	l.t.Helper()
	l.await(&l.steps, 100)
}

// during runs a fault under the load, and returns how many requests failed.
func (l *ledger) during(name string, fault func()) int64 {
	l.t.Helper()
	l.awaitSteps()
	before, start := l.failures.Load(), time.Now()
	fault()
	l.awaitSteps()
	failed := l.failures.Load() - before
	l.t.Logf("%s: %d requests failed in %v", name, failed, time.Since(start).Round(100*time.Millisecond))
	return failed
}

// forgiveLostClicks is for after a node is killed, with the clicks in its memory.
func (l *ledger) forgiveLostClicks() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, known := range l.links {
		known.least.Store(0)
	}
}

// audit is for when the load has stopped and every click is in the store.
func (l *ledger) audit() {
	l.t.Helper()
	stored, copies := make(map[string]link), make(map[string]int)
	var clicks int64
	for _, s := range l.port.api.list("limit=1000") {
		stored[s.Code], clicks = s, clicks+s.Clicks
		copies[s.LongURL]++
	}
	var wrong []string
	for _, known := range l.links {
		s := stored[known.Code]
		if s.LongURL != known.LongURL || known.keyed && copies[s.LongURL] != 1 || s.Clicks < known.least.Load() || s.Clicks > known.most.Load() {
			wrong = append(wrong, fmt.Sprintf("%s to %s, with %d to %d clicks, is stored as %+v among %d copies",
				known.Code, known.LongURL, known.least.Load(), known.most.Load(), s, copies[known.LongURL]))
		}
	}
	if len(wrong) > 0 {
		l.t.Errorf("%d links are wrong:\n%.3000s", len(wrong), strings.Join(wrong, "\n"))
	}
	if sum := fetch[statistics](l.port.api, "/stats").Clicks; sum != clicks {
		l.t.Errorf("the links have %d clicks, and their statistics %d", clicks, sum)
	}
	checkAll(l.t, l.links, func(known *ledgerLink) error { return l.port.visits.follows(known.link) })
	l.t.Logf("%d links and %d clicks were checked", len(l.links), clicks)
}
