package deploy

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"duan/internal/testlab/testenv"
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

func TestEveryAlertFiresAndHasACure(t *testing.T) {
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		return string(text)
	}
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(read("prometheus-alerts.yml"), -1) {
		for _, path := range []string{"prometheus-alerts_test.yml", "../docs/troubleshooting.md"} {
			if !strings.Contains(read(path), alert[1]) {
				t.Errorf("%s lacks %s", path, alert[1])
			}
		}
	}
	promtool := exec.CommandContext(t.Context(), testenv.Program(t, "promtool"), "test", "rules", "prometheus-alerts_test.yml")
	if output, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}
