package e2e

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/testlab/launch"
)

// patience bounds a request or a command. It only turns a hang into a failure, so it is far
// above anything that a busy machine needs.
const patience = 60 * time.Second

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// eventually waits until check returns nil, and fails with its last error.
func eventually(t testing.TB, check func() error) {
	t.Helper()
	err := launch.Await(context.Background(), func(context.Context) error { return check() })
	if err != nil {
		t.Fatalf("gave up waiting: %v", err)
	}
}

// together runs work once for each of n clients that start at the same moment.
func together(t testing.TB, n int, work func(client int) error) {
	t.Helper()
	start := make(chan struct{})
	errs := make([]error, n)
	var running sync.WaitGroup
	for i := range n {
		running.Go(func() {
			<-start
			errs[i] = work(i)
		})
	}
	close(start)
	running.Wait()
	for _, err := range errs {
		must(t, err)
	}
}

// checkAll shares items among a few clients.
func checkAll[T any](t testing.TB, items []T, check func(T) error) {
	t.Helper()
	var next atomic.Int64
	together(t, 8, func(int) error {
		for i := next.Add(1); i <= int64(len(items)); i = next.Add(1) {
			if err := check(items[i-1]); err != nil {
				return err
			}
		}
		return nil
	})
}

// load is clients that each repeat a step until it fails, as it does when the
// server goes away.
type load struct {
	steps   atomic.Int64
	running sync.WaitGroup
	ended   chan error
}

func startLoad(t testing.TB, clients int, step func(client int) error) *load {
	l := &load{ended: make(chan error, clients)}
	for i := range clients {
		l.running.Go(func() {
			for t.Context().Err() == nil {
				if err := step(i); err != nil {
					l.ended <- err
					return
				}
				l.steps.Add(1)
			}
		})
	}
	t.Cleanup(l.running.Wait)
	return l
}

// awaitSteps waits until n steps are done, and fails if any client has ended.
func (l *load) awaitSteps(t testing.TB, n int64) {
	t.Helper()
	eventually(t, func() error {
		if done := l.steps.Load(); done < n && len(l.ended) == 0 {
			return fmt.Errorf("%d of %d steps are done", done, n)
		}
		return nil
	})
	if len(l.ended) > 0 {
		t.Fatal(<-l.ended)
	}
}

// wait returns once every client has ended, and fails if one ended for any
// reason but losing the server.
func (l *load) wait(t testing.TB) {
	t.Helper()
	l.running.Wait()
	for len(l.ended) > 0 {
		if err := <-l.ended; !isUnreachable(err) {
			t.Fatal(err)
		}
	}
}

func wantText(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%.2000s", what, part, text)
		}
	}
}

func wantNoText(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			t.Errorf("%s holds %q:\n%.2000s", what, part, text)
		}
	}
}
