package launch

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

func startScript(t *testing.T, script string) *Process {
	t.Helper()
	p, err := StartWithLog("script", exec.Command("sh", "-c", script), filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.Kill)
	return p
}

func (p *Process) saysReady(context.Context) error {
	if !strings.Contains(p.Log(), "ready") {
		return errors.New("it has not said so")
	}
	return nil
}

func TestAnEarlyExitIsReportedWithItsStatusAndLog(t *testing.T) {
	p := startScript(t, "echo the port is taken >&2; exit 3")
	err := p.AwaitReady(t.Context(), p.saysReady)
	if err == nil {
		t.Fatal("a process that exited counts as ready")
	}
	for _, want := range []string{"exit status 3", "the port is taken"} {
		if !strings.Contains(err.Error(), want) {
			t.Errorf("the error lacks %q: %v", want, err)
		}
	}
}

func TestAProcessThatIsGivenUpOnIsKilled(t *testing.T) {
	p := startScript(t, "exec sleep 600")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := p.AwaitReady(ctx, p.saysReady); err == nil || !p.Exited() {
		t.Errorf("got the error %v, and exited is %v", err, p.Exited())
	}
}

func TestStopFailsUnlessTheExitIsClean(t *testing.T) {
	for status, clean := range map[string]bool{"0": true, "1": false} {
		p := startScript(t, "trap 'exit "+status+"' TERM; echo ready; while :; do sleep 0.05; done")
		if err := p.AwaitReady(t.Context(), p.saysReady); err != nil {
			t.Fatal(err)
		}
		if err := p.Stop(syscall.SIGTERM); (err == nil) != clean {
			t.Errorf("exit status %s gave the error %v", status, err)
		}
	}
}
