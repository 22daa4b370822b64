package httpx

import (
	"errors"
	"net"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// sweepEvery is how late a connection's deadline may take effect.
const sweepEvery = 250 * time.Millisecond

// Gate is a listener that keeps at most limit connections. When it is full, the
// one that has been silent longest makes room, so that idle and slow clients
// cannot lock visitors out.
//
// It also keeps their deadlines. Both HTTP servers move those several times for
// each request, and here that is a store to memory and not a change of timers.
type Gate struct {
	net.Listener
	limit int
	// sweeps counts the sweeps so far, and serves as a coarse clock.
	sweeps atomic.Int64
	stop   func()

	mu    sync.Mutex
	conns map[*gatedConn]struct{}
}

// NewGate returns a gate on listener. Stop must be called once it is done with.
func NewGate(listener net.Listener, limit int) *Gate {
	stopped := make(chan struct{})
	g := &Gate{Listener: listener, limit: limit, conns: make(map[*gatedConn]struct{}), stop: sync.OnceFunc(func() { close(stopped) })}
	go func() {
		ticker := time.NewTicker(sweepEvery)
		defer ticker.Stop()
		for {
			select {
			case now := <-ticker.C:
				g.sweep(now)
			case <-stopped:
				return
			}
		}
	}()
	return g
}

// Stop closes the listener, and stops keeping deadlines.
func (g *Gate) Stop() {
	g.Close()
	g.stop()
}

func (g *Gate) sweep(now time.Time) {
	g.sweeps.Add(1)
	g.mu.Lock()
	defer g.mu.Unlock()
	for c := range g.conns {
		c.read.enforce(now, c.Conn.SetReadDeadline)
		c.write.enforce(now, c.Conn.SetWriteDeadline)
	}
}

func (g *Gate) Accept() (net.Conn, error) {
	conn, err := g.Listener.Accept()
	for errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) {
		g.freeDescriptor()
		conn, err = g.Listener.Accept()
	}
	if err != nil {
		return nil, err
	}
	c := &gatedConn{Conn: conn, gate: g}
	c.active.Store(g.sweeps.Load())
	if crowded := g.admit(c); crowded != nil {
		crowded.Close()
	}
	return c, nil
}

// admit adds c, and returns the connection that must go to make room, if any.
func (g *Gate) admit(c *gatedConn) (crowded *gatedConn) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.conns) >= g.limit {
		crowded = g.takeQuietest()
	}
	g.conns[c] = struct{}{}
	return crowded
}

// freeDescriptor closes the quietest connection, or waits for others to close files.
func (g *Gate) freeDescriptor() {
	g.mu.Lock()
	quietest := g.takeQuietest()
	g.mu.Unlock()
	if quietest == nil {
		time.Sleep(sweepEvery)
		return
	}
	quietest.Close()
}

// takeQuietest forgets a connection that has long been silent, and returns it. It
// looks at a sample, so that a flood of connections costs little for each.
func (g *Gate) takeQuietest() (quietest *gatedConn) {
	const sample = 64
	seen := 0
	for other := range g.conns {
		if quietest == nil || other.active.Load() < quietest.active.Load() {
			quietest = other
		}
		seen++
		if seen == sample {
			break
		}
	}
	delete(g.conns, quietest)
	return quietest
}

type gatedConn struct {
	net.Conn
	gate *Gate
	// active is the sweep during which it was accepted or last written to. What a
	// client sends does not count, or it could hold its place a byte at a time.
	active      atomic.Int64
	read, write deadline
}

func (c *gatedConn) Write(data []byte) (int, error) {
	c.active.Store(c.gate.sweeps.Load())
	return c.Conn.Write(data)
}

func (c *gatedConn) Close() error {
	c.gate.mu.Lock()
	delete(c.gate.conns, c)
	c.gate.mu.Unlock()
	return c.Conn.Close()
}

// CloseWrite lets net/http see a refusal through to a client that is still sending.
func (c *gatedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return nil
}

func (c *gatedConn) SetReadDeadline(t time.Time) error { return c.read.set(t, c.Conn.SetReadDeadline) }

func (c *gatedConn) SetWriteDeadline(t time.Time) error {
	return c.write.set(t, c.Conn.SetWriteDeadline)
}

func (c *gatedConn) SetDeadline(t time.Time) error {
	if err := c.SetReadDeadline(t); err != nil {
		return err
	}
	return c.SetWriteDeadline(t)
}

// deadline is passed on to the real connection only once it has run out.
type deadline struct {
	mu       sync.Mutex
	at       time.Time
	enforced bool
}

// programStart tells the deadlines that are meant to interrupt a read at once,
// which lie far in the past, without reading the clock.
var programStart = time.Now()

func (d *deadline) set(t time.Time, apply func(time.Time) error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	was := d.enforced
	switch d.at, d.enforced = t, !t.IsZero() && t.Before(programStart); {
	case d.enforced:
		return apply(t)
	case was:
		return apply(time.Time{})
	}
	return nil
}

func (d *deadline) enforce(now time.Time, apply func(time.Time) error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !d.enforced && !d.at.IsZero() && now.After(d.at) {
		d.enforced = true
		_ = apply(d.at) // fails only if the connection is closed
	}
}
