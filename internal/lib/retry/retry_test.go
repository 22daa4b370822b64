package retry

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestWorkIsTriedUntilThePolicyOrTheContextEndsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		errBusy := errors.New("busy")
		thrice := func(_ error, failures int) (time.Duration, bool) { return time.Second, failures < 3 }
		fail := func() error { return errBusy }
		began := time.Now()
		if err := Do(t.Context(), thrice, fail); !errors.Is(err, errBusy) || time.Since(began) != 2*time.Second {
			t.Errorf("got %v after %v", err, time.Since(began))
		}
		brief, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if err := Do(brief, thrice, fail); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
