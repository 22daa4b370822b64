package link

import (
	"testing"
	"time"

	"duan/internal/lib/fault"
)

func TestAnExpiryIsALengthADateOrATime(t *testing.T) {
	now := time.Date(2030, 1, 1, 12, 0, 0, 0, time.FixedZone("", 8*60*60))
	for text, want := range map[string]string{
		"7d":                   "2030-01-08T04:00:00Z",
		" 90m ":                "2030-01-01T05:30:00Z",
		"2030-01-31":           "2030-01-31T16:00:00Z",
		"2030-01-31 18:00":     "2030-01-31T10:00:00Z",
		"2030-01-31T18:00:00Z": "2030-01-31T18:00:00Z",
		"never":                "0001-01-01T00:00:00Z",
	} {
		if got, err := ParseExpiry(text, now); err != nil || got.UTC().Format(time.RFC3339) != want {
			t.Errorf("ParseExpiry(%q) = %v, %v; want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"7", "d", "0d", "-1d", "1.5h", "99999999w", "01/02/2030", "2030-02-30"} {
		if got, err := ParseExpiry(text, now); !fault.Is(err, fault.InvalidField) {
			t.Errorf("ParseExpiry(%q) = %v, %v; want a refusal", text, got, err)
		}
	}
}
