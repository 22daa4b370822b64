package cluster

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// patience bounds every wait. It only turns a hang into an error.
const patience = 90 * time.Second

// Process is one server. One goroutine uses it at a time.
type Process struct {
	Address string
	// Dir is its own folder.
	Dir string

	lab       *Lab
	name      string
	argv, env []string
	// unprivileged is for programs that refuse to run as root.
	unprivileged bool
	stop, kill   os.Signal
	ready        func(context.Context) error

	running *exec.Cmd
	exited  chan struct{}
}

// newProcess returns a server with a folder and an address, and no command yet.
// Unless it is told otherwise, it is ready once it takes connections.
func (l *Lab) newProcess(name string) (p *Process, err error) {
	p = &Process{lab: l, name: name, stop: syscall.SIGTERM, kill: os.Kill}
	p.ready = p.listens
	if p.Address, err = l.Address(); err != nil {
		return nil, err
	}
	p.Dir = filepath.Join(l.Dir, name+"-"+portOf(p.Address))
	l.onClose(p.Kill)
	return p, os.Mkdir(p.Dir, 0o700)
}

func (p *Process) listens(ctx context.Context) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.Address)
	if err != nil {
		return err
	}
	return conn.Close()
}

// command leaves out the caller's DUAN_ variables, so that only flags set a node up.
func (p *Process) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.SysProcAttr = p.Dir, attributes(p.unprivileged)
	cmd.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "DUAN_") }), p.env...)
	return cmd
}

// prepare runs a command that fills the server's folder.
func (p *Process) prepare(ctx context.Context, argv ...string) error {
	if output, err := p.command(ctx, argv...).CombinedOutput(); err != nil {
		return fmt.Errorf("preparing %s: %w\n%s", p.name, err, output)
	}
	return nil
}

// Start runs the server, and returns once it is ready. The server outlives ctx.
func (p *Process) Start(ctx context.Context) error {
	log, err := os.OpenFile(p.Dir+".log", os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd, exited := p.command(context.WithoutCancel(ctx), slices.Concat(p.lab.Wrapper, p.argv)...), make(chan struct{})
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("starting %s: %w", p.name, err)
	}
	p.running, p.exited = cmd, exited
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() {
		giveUp(errors.Join(errors.New("it exited"), cmd.Wait()))
		close(exited)
	}()
	if err := await(ctx, p.ready); err != nil {
		p.Kill()
		return fmt.Errorf("starting %s: %w\n%s", p.name, err, p.Log())
	}
	return nil
}

// Stop asks the server to stop, and returns an error unless it does so cleanly.
func (p *Process) Stop() error {
	if p.end(p.stop); !p.running.ProcessState.Success() {
		return fmt.Errorf("%s stopped with %v\n%s", p.name, p.running.ProcessState, p.Log())
	}
	return nil
}

// Kill ends the server, if it runs, with no chance to save anything.
func (p *Process) Kill() {
	if p.running != nil {
		p.end(p.kill)
	}
}

func (p *Process) end(signal os.Signal) {
	_ = p.running.Process.Signal(signal) // It may have ended already.
	select {
	case <-p.exited:
	case <-time.After(patience):
		_ = p.running.Process.Kill()
		<-p.exited
	}
}

// PID returns the id of the latest process.
func (p *Process) PID() int { return p.running.Process.Pid }

// Log returns the end of what the server has printed.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.Dir + ".log")
	return string(text[max(0, len(text)-3000):])
}

// await repeats check until it returns nil.
func await(ctx context.Context, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-ctx.Done():
			return errors.Join(context.Cause(ctx), err)
		case <-time.After(25 * time.Millisecond):
		}
	}
}
