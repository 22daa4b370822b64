package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"syscall"
	"time"
)

const (
	// inDataCentre is only ever named in a header.
	inDataCentre = "20.42.0.1"
	// requestTimeout is longer than a node works on a request, so none goes on after it is given up.
	requestTimeout = time.Minute
)

type browser struct{ name, userAgent string }

var browsers = []browser{
	{"Firefox", "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"},
	{"Chrome", "Mozilla/5.0 (X11; Linux x86_64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/140.0.0.0 Safari/537.36"},
}

// oneUse gives each request a connection of its own. On a used one, net/http could
// repeat a request unseen. A transport follows no redirect.
var oneUse = &http.Transport{DisableKeepAlives: true}

type request struct {
	method, path  string
	key, referrer string
	body          []byte
	// browser is an index of browsers.
	browser   int
	isScanner bool
}

// answer is what came of a request. Its span runs from before the sending to after the answer.
type answer struct {
	span
	node *node
	// status is 0 if there was no whole answer, and failure then says why.
	status   int
	failure  error
	location string
	body     []byte
}

func (a answer) String() string {
	if a.status == 0 {
		return fmt.Sprintf("%v at %v: %v", a.node, a.span, a.failure)
	}
	return fmt.Sprintf("%v at %v: %d %s%.200s", a.node, a.span, a.status, a.location, bytes.TrimSpace(a.body))
}

func (a answer) succeeded() bool { return a.status/100 == 2 }

// neverArrived is true only if the request cannot have had any effect.
func (a answer) neverArrived() bool { return errors.Is(a.failure, syscall.ECONNREFUSED) }

// unavailable reports whether the answer is one that a fault may cause.
func (a answer) unavailable() bool { return a.status == 0 || a.status == http.StatusServiceUnavailable }

func (a answer) err() error {
	if a.succeeded() {
		return nil
	}
	return errors.New(a.String())
}

func exchange(ctx context.Context, transport *http.Transport, n *node, r request) answer {
	got := answer{node: n}
	got.from = time.Now()
	got.failure = got.await(ctx, transport, r)
	got.to = time.Now()
	return got
}

func (a *answer) await(ctx context.Context, transport *http.Transport, r request) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	out, err := http.NewRequestWithContext(ctx, r.method, "http://"+a.node.Address+r.path, bytes.NewReader(r.body))
	if err != nil {
		return err
	}
	out.Header.Set("User-Agent", browsers[r.browser].userAgent)
	if r.isScanner {
		out.Header.Set("X-Forwarded-For", inDataCentre)
	}
	if r.referrer != "" {
		out.Header.Set("Referer", r.referrer)
	}
	if r.key != "" {
		out.Header.Set("Authorization", "Bearer "+r.key)
		out.Header.Set("Content-Type", "application/json")
	}
	response, err := transport.RoundTrip(out)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if r.key != "" {
		a.body = body
	}
	a.status = response.StatusCode
	a.location = response.Header.Get("Location")
	return nil
}

// empty stands for a body that has nothing of interest.
type empty struct{}

// send calls the API as the admin.
func send[Out, In any](ctx context.Context, n *node, method, path string, in In) (out Out, _ answer) {
	body, err := json.Marshal(in)
	if err != nil {
		return out, answer{node: n, failure: err}
	}
	return decode[Out](callAPI(ctx, n, request{method: method, path: path, key: adminKey, body: body}))
}

func fetch[Out any](ctx context.Context, n *node, path string) (Out, answer) {
	return decode[Out](callAPI(ctx, n, request{method: http.MethodGet, path: path, key: adminKey}))
}

func callAPI(ctx context.Context, n *node, r request) answer {
	r.path = "/api/v1" + r.path
	return exchange(ctx, oneUse, n, r)
}

// decode makes a success that cannot be read count as a bad gateway, which no check excuses.
func decode[Out any](got answer) (out Out, _ answer) {
	if got.succeeded() && json.Unmarshal(got.body, &out) != nil {
		got.status = http.StatusBadGateway
	}
	return out, got
}
