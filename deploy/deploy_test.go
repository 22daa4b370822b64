package deploy

import (
	"os"
	"slices"
	"strings"
	"testing"
)

// By default systemd tries five times, 100 ms apart, and then leaves a unit failed.
func TestTheUnitIsStartedAgainUntilItsDatabaseIsThere(t *testing.T) {
	text, err := os.ReadFile("debian/duan.service")
	if err != nil {
		t.Fatal(err)
	}
	unit, service, _ := strings.Cut(string(text), "[Service]")
	want := func(section, line string) {
		if !slices.Contains(strings.Split(section, "\n"), line) {
			t.Errorf("%s is missing from its section", line)
		}
	}
	want(unit, "StartLimitIntervalSec=0")
	want(service, "Restart=on-failure")
	want(service, "RestartSec=2")
}
