// Package launch starts, waits for and stops the processes of tests and
// benchmarks. No wait lasts for ever, and on Linux no process outlives the
// program that started it.
package launch

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// patience bounds every wait. It only turns a hang into an error.
const patience = 90 * time.Second

// Process is one run of a program.
type Process struct {
	name string
	cmd  *exec.Cmd
	// logPath is empty if the caller collects the output.
	logPath string
	// ended is cancelled once the process has exited and its output is written.
	ended context.Context
}

// Start runs a command. The name is for errors.
func Start(name string, cmd *exec.Cmd) (*Process, error) {
	supervise(cmd)
	if err := cmd.Start(); err != nil {
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	ended, markEnded := context.WithCancel(context.Background())
	go func() {
		_ = cmd.Wait() // The status is read from cmd.ProcessState.
		markEnded()
	}()
	return &Process{name: name, cmd: cmd, ended: ended}, nil
}

// StartWithLog runs a command, and appends its output to a file. The process's
// errors quote the end of that file.
func StartWithLog(name string, cmd *exec.Cmd, logPath string) (*Process, error) {
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	p, err := Start(name, cmd)
	if err != nil {
		return nil, err
	}
	p.logPath = logPath
	return p, nil
}

// AwaitReady waits until ready returns nil. It gives up as soon as the process
// exits, and kills one that does not become ready.
func (p *Process) AwaitReady(ctx context.Context, ready Check) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stopWatching := context.AfterFunc(p.ended, func() {
		giveUp(fmt.Errorf("it ended with %v", p.cmd.ProcessState))
	})
	defer stopWatching()
	if err := Await(ctx, ready); err != nil {
		p.Kill()
		return p.Failure(fmt.Sprintf("did not become ready: %v", err))
	}
	return nil
}

// Stop sends a signal and waits for the process to exit, killing it if it will
// not. It returns an error unless the exit status is 0.
func (p *Process) Stop(signal os.Signal) error {
	_ = p.cmd.Process.Signal(signal) // It may have exited already.
	select {
	case <-p.ended.Done():
	case <-time.After(patience):
		p.Kill()
		return p.Failure("did not stop, and was killed")
	}
	if state := p.cmd.ProcessState; !state.Success() {
		return p.Failure(fmt.Sprintf("stopped with %v", state))
	}
	return nil
}

// Kill ends the process, if it still runs, with no chance to save anything.
func (p *Process) Kill() {
	_ = p.cmd.Process.Kill() // It may have exited already.
	<-p.ended.Done()
}

// Exited reports whether the process has ended.
func (p *Process) Exited() bool { return p.ended.Err() != nil }

// Name returns the name that the process was started under.
func (p *Process) Name() string { return p.name }

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Log returns the end of the file given to StartWithLog, or "" if there is none.
func (p *Process) Log() string {
	text, _ := os.ReadFile(p.logPath)
	return string(text[max(0, len(text)-3000):])
}

// Failure returns an error that says what the process did, and quotes its log.
func (p *Process) Failure(what string) error {
	return errors.New(p.name + " " + what + "\n" + p.Log())
}
