package e2e

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// toLoopback lets a server's webhooks reach a receiver.
var toLoopback = []string{"--webhook-networks", "127.0.0.1"}

// refusedReceiver is never dialled by a server without those flags.
const refusedReceiver = "http://127.0.0.1:1/"

var allEvents = []string{"link.created", "link.changed", "link.clicked", "report.created"}

type webhook struct {
	ID         string     `json:"id,omitempty"`
	URL        string     `json:"url"`
	Events     []string   `json:"events"`
	Team       string     `json:"team,omitempty"`
	Secret     string     `json:"secret,omitempty"`
	Warning    string     `json:"warning,omitempty"`
	Paused     bool       `json:"paused,omitempty"`
	Waiting    int        `json:"waiting,omitempty"`
	Failures   int        `json:"failures,omitempty"`
	NextTryAt  time.Time  `json:"nextTryAt,omitzero"`
	Deliveries []delivery `json:"deliveries,omitempty"`
}

type delivery struct {
	ID        string    `json:"id"`
	Type      string    `json:"type"`
	Time      time.Time `json:"time"`
	Tries     int       `json:"tries"`
	Delivered bool      `json:"delivered"`
	Status    int       `json:"status"`
	Error     string    `json:"error"`
}

// event has the fields of every type of item.
type event struct {
	click
	LongURL string `json:"longURL"`
	Title   string `json:"title"`
	Status  string `json:"status"`
	Reason  string `json:"reason"`
}

// posted is one request that a receiver got.
type posted struct {
	Header http.Header `json:"header"`
	Body   string      `json:"body"`
	// accepted is set if it was answered with 200.
	accepted bool
}

// receiver is a webhook's other end, on loopback.
type receiver struct {
	*httptest.Server
	t testing.TB
	// status is what it answers.
	status atomic.Int64

	mu  sync.Mutex
	got []posted
}

func startReceiver(t testing.TB) *receiver {
	r := &receiver{t: t}
	r.status.Store(http.StatusOK)
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil { // Its node was killed.
			return
		}
		status := int(r.status.Load())
		r.mu.Lock()
		r.got = append(r.got, posted{Header: request.Header, Body: string(body), accepted: status == http.StatusOK})
		r.mu.Unlock()
		w.Header().Set("Location", "/elsewhere")
		w.WriteHeader(status)
	}))
	t.Cleanup(r.Close)
	return r
}

func (r *receiver) requests() []posted {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

// events returns the accepted items of a type, each id once.
func (r *receiver) events(eventType string) (events []event) {
	seen := make(map[string]bool)
	for _, p := range r.requests() {
		var body struct {
			Type      string    `json:"type"`
			Timestamp time.Time `json:"timestamp"`
			Data      []event   `json:"data"`
		}
		must(r.t, json.Unmarshal([]byte(p.Body), &body))
		if len(body.Data) == 0 || len(body.Data) > 1000 || body.Timestamp.IsZero() {
			r.t.Fatalf("a delivery has %d items and the time %v", len(body.Data), body.Timestamp)
		}
		for _, e := range body.Data {
			if p.accepted && body.Type == eventType && !seen[e.ID] {
				events, seen[e.ID] = append(events, e), true
			}
		}
	}
	return events
}

// await waits for so many events of a type, and fails if there are more.
func (r *receiver) await(eventType string, want int) (events []event) {
	r.t.Helper()
	eventually(r.t, func() error {
		if events = r.events(eventType); len(events) < want {
			return fmt.Errorf("%d of %d events of %s have arrived", len(events), want, eventType)
		}
		return nil
	})
	if len(events) > want {
		r.t.Fatalf("%d events of %s have arrived, want %d", len(events), eventType, want)
	}
	return events
}

func (c client) addWebhook(url string, events ...string) webhook {
	c.t.Helper()
	added, resp, err := exchange[webhook](c, http.MethodPost, "/webhooks", webhook{URL: url, Events: events})
	if err != nil || resp.status != http.StatusCreated {
		c.t.Fatalf("adding a webhook gave %v, %v", resp, err)
	}
	return added
}

// awaitWebhook waits until a webhook passes a test.
func (c client) awaitWebhook(id string, passes func(webhook) bool) (w webhook) {
	c.t.Helper()
	eventually(c.t, func() error {
		if w = fetch[webhook](c, "/webhooks/"+id); !passes(w) {
			return fmt.Errorf("the webhook is %+v", w)
		}
		return nil
	})
	return w
}

func (c client) testWebhook(id string) delivery {
	c.t.Helper()
	return decode[delivery](c.t, c.mustCall(http.MethodPost, "/webhooks/"+id+"/test", "").body)
}
