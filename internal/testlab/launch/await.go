package launch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"
)

// Check returns nil once something has happened, and until then says what is missing.
type Check func(context.Context) error

// Await repeats check until it returns nil. If ctx or its own patience ends
// first, the error includes the last one from check.
func Await(ctx context.Context, check Check) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for pause := time.Millisecond; ; pause = min(2*pause, 20*time.Millisecond) {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(pause):
		}
	}
}

// Readyz checks that /-/readyz answers 200 at a host and port.
func Readyz(address string) Check {
	return func(ctx context.Context) error {
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/-/readyz", nil)
		if err != nil {
			return err
		}
		response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			return err
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("/-/readyz answers %s", response.Status)
		}
		return nil
	}
}
