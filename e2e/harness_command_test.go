package e2e

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// shell is a user's terminal: a home folder of its own, and no setting of duan's
// but those in env.
type shell struct {
	t     testing.TB
	home  string
	env   []string
	input string
	// program, if set, is run in place of the binary under test.
	program string
}

func newShell(t testing.TB) shell {
	must(t, touchSources())
	return shell{t: t, home: t.TempDir()}
}

// with returns the shell with more variables, each written NAME=value.
func (sh shell) with(env ...string) shell {
	sh.env = slices.Concat(sh.env, env)
	return sh
}

// piping returns the shell with text on the standard input of its commands.
func (sh shell) piping(text string) shell {
	sh.input = text
	return sh
}

// file writes a file in the home folder, and returns its path.
func (sh shell) file(name, text string) string {
	sh.t.Helper()
	path := filepath.Join(sh.home, name)
	must(sh.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (sh shell) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, cmp.Or(sh.program, binary), args...)
	cmd.Dir = sh.home
	cmd.Env = append([]string{"HOME=" + sh.home, "PATH=" + os.Getenv("PATH")}, sh.env...)
	cmd.Stdin = strings.NewReader(sh.input)
	return cmd
}

// outcome is what a finished command printed.
type outcome struct {
	stdout, stderr string
}

func (o outcome) lines() []string { return strings.Split(strings.TrimSuffix(o.stdout, "\n"), "\n") }

// The exit statuses of commands.
const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// run runs duan, and fails unless it exits with the given status.
func (sh shell) run(want int, args ...string) outcome {
	sh.t.Helper()
	status, printed := sh.try(args...)
	if status != want {
		sh.t.Fatalf("duan %q exited with %d, want %d\n%s%s", args, status, want, printed.stdout, printed.stderr)
	}
	return printed
}

// try runs duan, and returns its exit status.
func (sh shell) try(args ...string) (int, outcome) {
	sh.t.Helper()
	// A copy under load can take minutes on a busy machine.
	ctx, cancel := context.WithTimeout(sh.t.Context(), 4*patience)
	defer cancel()
	var stdout, stderr strings.Builder
	cmd := sh.command(ctx, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil || ctx.Err() != nil {
		sh.t.Fatalf("duan %q did not run to its end: %v\n%s%s", args, err, &stdout, &stderr)
	}
	return cmd.ProcessState.ExitCode(), outcome{stdout.String(), stderr.String()}
}
