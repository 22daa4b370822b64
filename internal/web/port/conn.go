package port

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"os"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	// recheckAfter is the first part of the wait for a further request. A read that
	// follows it notices a client who closed their side along with the last request.
	// It is all the wait that a visitor gets, since phones leave their connections open.
	recheckAfter = 2 * time.Second
	// maxPending is how many bytes of answers are gathered before they are sent.
	maxPending = 16 << 10
	// Each uploadStep bytes that a client sends keep its place in a full port for uploadGrace.
	// A client that sends a byte at a time gains nothing.
	uploadStep  = 4 << 10
	uploadGrace = 10 * time.Second
)

// conn is a client's connection. One goroutine at a time serves it: its own, or
// that of net/http.
type conn struct {
	net.Conn
	socket *net.TCPConn
	server *Server
	// stream carries the requests: the conn itself, or TLS over it.
	stream net.Conn
	// written is when it was accepted or last written to, and uploaded when it last
	// completed an uploadStep, or nil.
	written, uploaded atomic.Pointer[tick]
	// stepBytes have been read towards the next uploadStep.
	stepBytes int
	lent      atomic.Bool
	// remote is the client that a proxy has named, or nil. early is what came after the proxy's header.
	remote net.Addr
	early  []byte

	in       input
	exchange Exchange
	// waitingSince is when the deadline for a further request was set, or nil if
	// another deadline is in force.
	waitingSince *tick
	// used is set once a request has been answered.
	used bool
	// everLent is set once net/http has had a request, as it has those of the API and the dashboard.
	everLent bool
}

func newConn(s *Server, socket *net.TCPConn) *conn {
	c := &conn{Conn: socket, socket: socket, server: s}
	c.stream = c
	c.written.Store(s.clock.Load())
	if peer, ok := socket.RemoteAddr().(*net.TCPAddr); ok {
		c.exchange.Peer = peer.AddrPort().Addr().Unmap()
	}
	return c
}

func (c *conn) Read(data []byte) (int, error) {
	if len(c.early) > 0 {
		n := copy(data, c.early)
		c.early = c.early[n:]
		return n, nil
	}
	n, err := c.Conn.Read(data)
	c.stepBytes += n
	if c.stepBytes >= uploadStep {
		c.stepBytes = 0
		c.uploaded.Store(c.server.clock.Load())
	}
	return n, err
}

// busyUntil orders connections for a full port, which drops the earliest.
func (c *conn) busyUntil() time.Time {
	until := c.written.Load().at
	if step := c.uploaded.Load(); step != nil && step.at.Add(uploadGrace).After(until) {
		return step.at.Add(uploadGrace)
	}
	return until
}

func (c *conn) Write(data []byte) (int, error) {
	c.written.Store(c.server.clock.Load())
	return c.Conn.Write(data)
}

func (c *conn) Close() error {
	c.server.gate.forget(c)
	return c.Conn.Close()
}

// CloseWrite lets net/http see a refusal through to a client that is still sending.
func (c *conn) CloseWrite() error { return c.socket.CloseWrite() }

func (c *conn) survivePanic() {
	if cause := recover(); cause != nil {
		c.server.log.Error("a request panicked", "cause", cause, "stack", string(debug.Stack()))
		c.Close()
	}
}

// readUntil sets the deadline for reading, which a stopping server keeps short.
func (c *conn) readUntil(deadline time.Time) {
	if !c.server.stopping.Load() {
		_ = c.SetReadDeadline(deadline) // fails only if the connection is closed
	}
	// The stop may have set its own just before.
	if c.server.stopping.Load() {
		_ = c.SetReadDeadline(time.Now().Add(stopGrace))
	}
}

// open serves a new connection.
func (c *conn) open() {
	deadline := time.Now().Add(c.server.headTimeout)
	c.readUntil(deadline)
	if c.readProxyHeader() != nil {
		c.Close()
		return
	}
	if c.server.tls != nil {
		secure := tls.Server(c, c.server.tls)
		c.stream = secure
		_ = c.SetWriteDeadline(deadline)
		// After a failed handshake, net/http explains to a client who spoke plain HTTP.
		if secure.Handshake() != nil || secure.ConnectionState().NegotiatedProtocol == "h2" {
			c.lend(secure)
			return
		}
	}
	c.serve()
}

// step is what a connection needs next.
type step int

const (
	// readMore follows once every whole request has been answered.
	readMore step = iota
	// sendPending makes room for more answers.
	sendPending
	lendIt
	closeIt
	// dropIt follows once the client has closed, and so needs no goodbye of TLS.
	dropIt
)

// serve answers requests until the connection is closed or lent.
func (c *conn) serve() {
	next := c.answerAll()
	for {
		if c.flush() != nil {
			next = closeIt
		}
		switch next {
		case readMore:
			next = c.await()
		case sendPending:
			next = c.answerAll()
		case lendIt:
			c.lend(newLoan(c))
			return
		case closeIt:
			c.stream.Close()
			return
		case dropIt:
			c.Close()
			return
		}
	}
}

// await reads, and answers what has come.
func (c *conn) await() step {
	next, err := c.readAndAnswer()
	switch {
	case err == nil:
		return next
	case errors.Is(err, io.EOF):
		return dropIt
	case c.server.stopping.Load() || c.isVisitors():
		return closeIt
	case errors.Is(err, os.ErrDeadlineExceeded) && c.waitingSince != nil:
		c.readUntil(c.waitingSince.at.Add(c.server.idleTimeout))
		c.waitingSince = nil
		return readMore
	}
	return closeIt
}

// isVisitors reports whether the connection seems to be a visitor's own.
func (c *conn) isVisitors() bool {
	if c.server.isVisitor == nil || c.everLent || c.exchange.Forwarded {
		return false
	}
	return c.server.isVisitor(c.exchange.Peer)
}

// readPortably is readAndAnswer for any system, and for TLS.
func (c *conn) readPortably() (step, error) {
	n, err := c.stream.Read(c.in.room())
	if n == 0 {
		return closeIt, err
	}
	return c.received(n), nil
}

// received answers what n more bytes have completed, and sets the deadline for the rest.
func (c *conn) received(n int) step {
	// The first head's deadline runs from the accept.
	begins := c.in.empty() && c.used
	c.in.add(n)
	next := c.answerAll()
	if next == readMore && begins && !c.in.empty() {
		c.awaitRestOfHead()
	}
	return next
}

func (c *conn) awaitRestOfHead() {
	c.waitingSince = nil
	c.readUntil(time.Now().Add(c.server.headTimeout))
}

// awaitNextRequest moves the deadline once a tick at most, since that costs a timer.
func (c *conn) awaitNextRequest(now *tick) {
	if c.waitingSince != now {
		c.waitingSince = now
		c.readUntil(now.at.Add(min(recheckAfter, c.server.idleTimeout)))
	}
}

// answerAll gathers the answers to the requests that have come whole.
func (c *conn) answerAll() step {
	e := &c.exchange
	for answered := false; ; answered = true {
		c.in.skipBlankLines()
		if c.in.empty() {
			return readMore
		}
		if len(e.Out) >= maxPending {
			return sendPending
		}
		e.Head = c.in.head()
		switch {
		case e.Head == nil && c.in.full():
			return lendIt
		case e.Head == nil && answered:
			c.awaitRestOfHead()
			return readMore
		case e.Head == nil:
			return readMore
		}
		now := c.server.clock.Load()
		e.Date, e.Last = now.date, c.server.draining.Load()
		if !c.server.shortcut.Answer(e) {
			return lendIt
		}
		c.in.use(len(e.Head))
		c.used = true
		if e.Last {
			return closeIt
		}
		c.awaitNextRequest(now)
	}
}

// flush sends the answers that have been gathered.
func (c *conn) flush() error {
	if len(c.exchange.Out) == 0 {
		return nil
	}
	_ = c.SetWriteDeadline(time.Now().Add(c.server.headTimeout))
	_, err := c.stream.Write(c.exchange.Out)
	c.sent(len(c.exchange.Out))
	return err
}

// sent drops the first n bytes of the answers, and the memory that a long one took.
func (c *conn) sent(n int) {
	out := c.exchange.Out
	c.exchange.Out = out[:copy(out, out[n:])]
	if n == len(out) && cap(out) > inputSize {
		c.exchange.Out = nil
	}
}

// lend passes the connection to net/http, in the form of stream.
func (c *conn) lend(stream net.Conn) {
	c.waitingSince = nil
	c.exchange.Head = nil
	c.everLent = true
	c.lent.Store(true)
	_ = c.SetDeadline(time.Time{})
	c.server.lender.lend(stream)
}
