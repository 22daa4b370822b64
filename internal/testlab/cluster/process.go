package cluster

import (
	"context"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"duan/internal/testlab/launch"
)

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
	ready        launch.Check

	// running is the latest run, or nil before the first.
	running *launch.Process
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

func (p *Process) command(ctx context.Context, argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir = p.Dir
	cmd.Env = append(launch.Environ(), p.env...)
	if p.unprivileged {
		launch.DropRoot(cmd)
	}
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
	cmd := p.command(context.WithoutCancel(ctx), slices.Concat(p.lab.Wrapper, p.argv)...)
	running, err := launch.StartWithLog(p.name, cmd, p.Dir+".log")
	if err != nil {
		return err
	}
	p.running = running
	return running.AwaitReady(ctx, p.ready)
}

// AddFlags adds to the command line of later starts.
func (p *Process) AddFlags(flags ...string) { p.argv = append(p.argv, flags...) }

// Stop asks the server to stop, and returns an error unless it does so cleanly.
func (p *Process) Stop() error { return p.running.Stop(p.stop) }

// Kill ends the server, if it runs, with no chance to save anything.
func (p *Process) Kill() {
	if p.running != nil {
		_ = p.running.Stop(p.kill) // A killed server's exit is not clean.
	}
}

// Pause freezes the server, but not its children, until Resume.
func (p *Process) Pause() error { return p.running.Pause() }

// Resume ends a Pause.
func (p *Process) Resume() error { return p.running.Resume() }

// Exited reports whether the latest process has ended.
func (p *Process) Exited() bool { return p.running.Exited() }

// PID returns the id of the latest process.
func (p *Process) PID() int { return p.running.PID() }

// Log returns the end of what the server has printed.
func (p *Process) Log() string {
	if p.running == nil {
		return ""
	}
	return p.running.Log()
}
