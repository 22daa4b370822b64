package testenv_test

import (
	"fmt"
	"strings"
	"testing"

	"duan/internal/testlab/testenv"
)

// ending records how a test would have ended.
type ending struct {
	testing.TB
	skip, failure string
}

func (e *ending) Skipf(format string, args ...any) {
	if e.failure == "" {
		e.skip = fmt.Sprintf(format, args...)
	}
}

func (e *ending) Fatalf(format string, args ...any) { e.failure = fmt.Sprintf(format, args...) }

func TestWhatIsMissingSkipsByNameButFailsInCI(t *testing.T) {
	const name = "no-such-thing"
	for _, need := range []func(testing.TB, string) string{testenv.Program, testenv.Shared} {
		local, ci := &ending{TB: t}, &ending{TB: t}
		t.Setenv("CI", "")
		need(local, name)
		if !strings.Contains(local.skip, name) || local.failure != "" {
			t.Errorf("outside CI: skip %q, failure %q", local.skip, local.failure)
		}
		t.Setenv("CI", "true")
		need(ci, name)
		if !strings.Contains(ci.failure, name) {
			t.Errorf("in CI: skip %q, failure %q", ci.skip, ci.failure)
		}
	}
}
