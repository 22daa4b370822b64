package main

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"sync/atomic"
	"time"
)

// receiver is the webhook's other end, on loopback.
type receiver struct {
	*httptest.Server
	refusing atomic.Bool
	refused  atomic.Int64

	mu       sync.Mutex
	accepted []delivery
}

// refusals are the ways in which a receiver misbehaves. None of them takes the delivery.
var refusals = []http.HandlerFunc{
	func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
	func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusRequestEntityTooLarge) },
	func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/sign-in", http.StatusFound) },
	func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "2")
		w.WriteHeader(http.StatusTooManyRequests)
	},
	func(_ http.ResponseWriter, r *http.Request) { // It hangs, and then hangs up.
		sleep(r.Context(), 3*time.Second)
		panic(http.ErrAbortHandler)
	},
}

func startReceiver() *receiver {
	r := new(receiver)
	r.Server = httptest.NewServer(r)
	return r
}

func (r *receiver) ServeHTTP(w http.ResponseWriter, request *http.Request) {
	if r.refusing.Load() {
		refusals[int(r.refused.Add(1))%len(refusals)](w, request)
		return
	}
	var d delivery
	if err := json.NewDecoder(request.Body).Decode(&d); err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.accepted = append(r.accepted, d)
}

// arrivals is the events that have arrived, by their type and their link's code.
type arrivals map[subject][]event

type subject struct {
	what eventType
	code string
}

// events gives each event once, however often it was delivered.
func (r *receiver) events() arrivals {
	r.mu.Lock()
	defer r.mu.Unlock()
	all := make(arrivals)
	seen := make(map[event]bool)
	for _, d := range r.accepted {
		for _, e := range d.Data {
			if about := (subject{d.Type, e.Code}); !seen[e] {
				all[about] = append(all[about], e)
			}
			seen[e] = true
		}
	}
	return all
}
