// Package cluster starts installed programs on loopback, from empty folders: the
// stores, Valkey, HAProxy and duan's nodes. Each can be stopped, killed and
// started again at the same address. It serves tests, benchmarks and trying duan
// out; what it starts asks for no password, unless it is made secure.
package cluster

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"slices"
	"sync"
)

// Lab owns a temporary folder, and everything that is started in it. It is safe
// for concurrent use.
type Lab struct {
	// Dir holds each program's data, and its log.
	Dir string
	// Wrapper, if set, goes before each server's command, as taskset does.
	Wrapper []string

	mu      sync.Mutex
	closers []func()
}

// New makes a lab in the system's folder for temporary files.
func New() (*Lab, error) { return NewIn("") }

// NewIn makes a lab in a folder, which every user must be able to enter if this
// is root: PostgreSQL then runs as nobody.
func NewIn(parent string) (*Lab, error) {
	dir, err := os.MkdirTemp(parent, "duan-cluster-")
	if err != nil {
		return nil, err
	}
	return &Lab{Dir: dir}, os.Chmod(dir, 0o711)
}

// Close kills what still runs, and removes the folder.
func (l *Lab) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, closer := range slices.Backward(l.closers) {
		closer()
	}
	l.closers = nil
	return os.RemoveAll(l.Dir)
}

func (l *Lab) onClose(closer func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closers = append(l.closers, closer)
}

// Address returns a loopback address that stays free until the lab closes, even
// while its server is down. The port is below those that outgoing connections
// get, and the lab holds its UDP twin, so that other labs pass it over.
func (l *Lab) Address() (string, error) {
	for range 1000 {
		address := fmt.Sprint("127.0.0.1:", 12_000+rand.IntN(20_000))
		twin, err := net.ListenPacket("udp", address)
		if err != nil {
			continue
		}
		if err := checkFree(address); err != nil {
			twin.Close()
			continue
		}
		l.onClose(func() { twin.Close() })
		return address, nil
	}
	return "", errors.New("no port is free")
}

func checkFree(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	return listener.Close()
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}
