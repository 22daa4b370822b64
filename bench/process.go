package main

import (
	"context"
	"crypto/tls"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strconv"
	"time"

	"duan/internal/testlab/launch"
)

// patience bounds every wait for a server.
const patience = time.Minute

// process is a server that the benchmark started.
type process struct {
	*launch.Process
	// drain, if set, waits until the work that the server has put off is done.
	drain func(context.Context) error
}

// pinSelf keeps the load that this program makes off the server's core.
func pinSelf(ctx context.Context, core cores) error {
	cmd := exec.CommandContext(ctx, "taskset", "--all-tasks", "--pid", "--cpu-list", core, strconv.Itoa(os.Getpid()))
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("taskset: %w\n%s", err, output)
	}
	return nil
}

// pinned returns a command that runs on one core. taskset replaces itself with
// the program, so the process id is the program's. The caller's own DUAN_
// variables are left out, so that only flags change what is measured.
func pinned(ctx context.Context, core cores, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "taskset", append([]string{"-c", core, program}, args...)...)
	cmd.Env = launch.Environ()
	return cmd
}

// startServer runs a program on the server's core, and returns once it is ready
// at address.
func startServer(ctx context.Context, r rig, name, address, program string, args ...string) (*process, error) {
	started, err := launch.StartWithLog(name, pinned(ctx, r.serverCore, program, args...), r.path(name+".log"))
	if err != nil {
		return nil, err
	}
	ready := launch.Readyz(address)
	if r.certificate != "" {
		ready = accepts(address)
	}
	return &process{Process: started}, started.AwaitReady(ctx, ready)
}

// accepts checks that a server completes a handshake of TLS.
func accepts(address string) launch.Check {
	// The benchmark made this certificate itself.
	dialer := tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}
	return func(ctx context.Context) error {
		conn, err := dialer.DialContext(ctx, "tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	}
}

// settle waits until the process is idle and returns its CPU time. So the work
// that a round leaves behind, such as storing clicks, is charged to that round
// and does not slow the next server's turn.
func (p *process) settle(ctx context.Context) (time.Duration, error) {
	const window = 1200 * time.Millisecond // Clicks move once a second.
	before, err := p.CPUTime()
	if err != nil {
		return 0, err
	}
	for range 5 * patience / window {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(window):
		}
		if p.drain != nil {
			if err := p.drain(ctx); err != nil {
				return 0, err
			}
		}
		now, err := p.CPUTime()
		if err != nil || now-before < window/50 {
			return now, err
		}
		before = now
	}
	return 0, p.Failure("stayed busy without load")
}

// freeAddresses returns n distinct loopback addresses that nothing listens on.
func freeAddresses(n int) (addresses []string, err error) {
	for range n {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}
