package form

import (
	"strings"
	"testing"
	"time"

	"duan/internal/web/i18n"
)

func TestAWaitIsRoundedUpAndOneSecondIsSingular(t *testing.T) {
	for wait, want := range map[time.Duration]string{time.Second: "in a second.", 1001 * time.Millisecond: "in 2 seconds."} {
		if got := TryAgainIn(i18n.English, wait); !strings.HasSuffix(got, want) {
			t.Errorf("%v gives %q", wait, got)
		}
	}
}
