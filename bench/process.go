package main

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// patience bounds every wait for a server.
const patience = time.Minute

// process is a server that the benchmark started.
type process struct {
	name    string
	logPath string
	cmd     *exec.Cmd
	// exited is closed once exitErr is set.
	exited  chan struct{}
	exitErr error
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
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DUAN_") })
	return cmd
}

// startServer runs a program on the server's core, and returns once readyURL
// answers 200.
func startServer(ctx context.Context, r rig, name, readyURL, program string, args ...string) (*process, error) {
	p := &process{
		name:    name,
		logPath: r.path(name + ".log"),
		cmd:     pinned(ctx, r.serverCore, program, args...),
		exited:  make(chan struct{}),
	}
	output, err := os.Create(p.logPath)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	p.cmd.Stdout, p.cmd.Stderr = output, output
	if err := p.cmd.Start(); err != nil {
		return nil, err
	}
	go func() {
		p.exitErr = p.cmd.Wait()
		close(p.exited)
	}()

	deadline := time.After(patience)
	for !answersOK(ctx, readyURL) {
		select {
		case <-p.exited:
			return nil, p.failure(fmt.Sprintf("exited before it was ready (%v)", p.exitErr))
		case <-deadline:
			p.kill()
			return nil, p.failure("did not become ready")
		case <-time.After(20 * time.Millisecond):
		}
	}
	return p, nil
}

// stop asks for a clean stop and waits for it.
func (p *process) stop() error {
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		return p.failure(fmt.Sprintf("could not be stopped (%v)", err))
	}
	select {
	case <-p.exited:
	case <-time.After(patience):
		p.kill()
	}
	if p.exitErr != nil {
		return p.failure(fmt.Sprintf("did not stop cleanly (%v)", p.exitErr))
	}
	return nil
}

// kill ends the process if it still runs.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // It fails only for a process that has already exited.
	<-p.exited
}

// failure quotes the end of the log, which is removed with the run's folder.
func (p *process) failure(what string) error {
	output, err := os.ReadFile(p.logPath)
	if err != nil {
		return fmt.Errorf("%s %s: %w", p.name, what, err)
	}
	return fmt.Errorf("%s %s:\n%s", p.name, what, output[max(0, len(output)-2000):])
}

// cpuTime returns the user and system time used so far, by all threads.
func (p *process) cpuTime() (time.Duration, error) {
	const tick = 10 * time.Millisecond // USER_HZ, which Linux fixes at 100.
	stat, err := p.readProc("stat")
	if err != nil {
		return 0, err
	}
	// Fields are counted from after the program's name, which may have spaces.
	fields := strings.Fields(stat[strings.LastIndexByte(stat, ')')+1:])
	var user, system time.Duration
	_, err = fmt.Sscan(fields[11]+" "+fields[12], &user, &system)
	return (user + system) * tick, err
}

// peakMemory returns the largest resident size since the start, in bytes.
func (p *process) peakMemory() (int64, error) {
	status, err := p.readProc("status")
	if err != nil {
		return 0, err
	}
	_, value, _ := strings.Cut(status, "VmHWM:")
	var kib int64
	_, err = fmt.Sscan(value, &kib)
	return kib << 10, err
}

func (p *process) readProc(file string) (string, error) {
	text, err := os.ReadFile(fmt.Sprintf("/proc/%d/%s", p.cmd.Process.Pid, file))
	if err != nil {
		return "", p.failure(fmt.Sprintf("is gone (%v)", err))
	}
	return string(text), nil
}

// settle waits until the process is idle and returns its cpuTime. So the work
// that a round leaves behind, such as storing clicks, is charged to that round
// and does not slow the next server's turn.
func (p *process) settle(ctx context.Context) (time.Duration, error) {
	const window = 1200 * time.Millisecond // Clicks move once a second.
	before, err := p.cpuTime()
	if err != nil {
		return 0, err
	}
	for range patience / window {
		select {
		case <-ctx.Done():
			return 0, ctx.Err()
		case <-time.After(window):
		}
		now, err := p.cpuTime()
		if err != nil || now-before < window/50 {
			return now, err
		}
		before = now
	}
	return 0, p.failure("stayed busy without load")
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
