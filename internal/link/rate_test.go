package link_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"duan/internal/link"
)

func TestRatesAreReadAndWrittenAlike(t *testing.T) {
	for text, want := range map[string]link.Rate{
		"100/s":        {Count: 100, Per: time.Second},
		"10/m":         {Count: 10, Per: time.Minute},
		"1/h":          {Count: 1, Per: time.Hour},
		"1000000000/s": {Count: 1_000_000_000, Per: time.Second},
	} {
		got, err := link.ParseRate(text)
		if err != nil || got != want || got.IsZero() || got.String() != text {
			t.Errorf("ParseRate(%q) = %#v, %v; want %#v, written the same way", text, got, err, want)
		}
	}
}

func TestEmptyAndNoneAreNoRate(t *testing.T) {
	for _, text := range []string{"", "none"} {
		if got, err := link.ParseRate(text); err != nil || !got.IsZero() || got.String() != "" {
			t.Errorf("ParseRate(%q) = %#v, %v; want no limit", text, got, err)
		}
	}
}

func TestBadRateGetsAShortErrorWithAnExample(t *testing.T) {
	for _, text := range []string{
		"100", "100/", "/s", "0/s", "-1/s", "1.5/s", "10/d", "10/S", "10/sec", "10 /s", "10/s/s", "1000000001/s",
		strings.Repeat("9", 5000) + "/s",
	} {
		_, err := link.ParseRate(text)
		if err == nil || !strings.Contains(err.Error(), "100/s") || len(err.Error()) > 200 {
			t.Errorf("ParseRate(%.20q) gave the error %.300v", text, err)
		}
	}
}

func TestRateIsStoredAsItsText(t *testing.T) {
	const stored = `{"rate":"5/h"}`
	var options link.Options
	if err := json.Unmarshal([]byte(stored), &options); err != nil {
		t.Fatal(err)
	}
	again, err := json.Marshal(options)
	if err != nil || string(again) != stored || options.VisitRate != (link.Rate{Count: 5, Per: time.Hour}) {
		t.Errorf("read %#v and wrote %s, %v", options.VisitRate, again, err)
	}
	if json.Unmarshal([]byte(`{"rate":"often"}`), &options) == nil {
		t.Error("a bad rate was read from JSON")
	}
}
