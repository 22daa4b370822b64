// Package port serves one listening port. It offers each request of HTTP/1.1 to a
// Shortcut, and lends the connection to net/http for whatever that does not take.
// So net/http stays the one authority on HTTP, and a visit costs two system calls.
//
// The shortcut exists because net/http costs a visit twice as much as all the rest. It takes only
// what it is sure of, and fuzz tests in package visit hold it to what net/http reads. net/http
// serves all of HTTP/2. A connection is taken back after a loan, as a proxy's pooled connections
// need. A chunked request closes its connection, since only net/http knows where it ends.
package port

import (
	"context"
	"crypto/tls"
	"errors"
	"log"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	// MaxHead bounds a request's line and headers.
	MaxHead = 64 << 10
	// HeadTimeout is how long a client may take to send those.
	HeadTimeout = 10 * time.Second

	// tickEvery is the step of the clock that requests read.
	tickEvery = 250 * time.Millisecond
	// stopGrace is how long a stopping server waits for a request that is on its way.
	stopGrace = 100 * time.Millisecond
)

// Shortcut answers the requests that it is sure of, and that have no body.
type Shortcut interface {
	// Takes reports whether Answer would answer a request. It has no effects.
	Takes(head []byte) bool
	// Answer appends a whole answer to e.Out, or else does nothing and returns false.
	Answer(e *Exchange) bool
}

// Exchange is a request, and the place for its answer.
type Exchange struct {
	// Head is the request's line and headers, with the blank line that ends them. Its
	// bytes are used again once it is answered.
	Head []byte
	Peer netip.Addr
	// Date is the value for the header of that name.
	Date string
	// Last says that the connection closes after this answer. A Shortcut sets it if
	// the client asks for that.
	Last bool
	// Forwarded is set by a Shortcut once a request shows that a proxy has sent it.
	Forwarded bool
	Out       []byte
}

// Config is what a Server is made from.
type Config struct {
	Shortcut Shortcut
	// Handler gets all requests that the Shortcut does not take, and those of HTTP/2.
	Handler http.Handler
	// TLS is nil for plain HTTP.
	TLS            *tls.Config
	MaxConnections int
	// IdleTimeout is how long a connection is kept between requests.
	IdleTimeout time.Duration
	// IsVisitor says which peers are not known as proxies. Their connections are kept for only
	// recheckAfter, while the Shortcut has taken every request and none was Forwarded. It may be nil.
	IsVisitor func(peer netip.Addr) bool
	// IsProxy says which peers may start with a header of the PROXY protocol. It is nil if none may.
	IsProxy func(peer netip.Addr) bool
	Log     *slog.Logger
}

// Server serves a port.
type Server struct {
	listener  net.Listener
	shortcut  Shortcut
	tls       *tls.Config
	isProxy   func(netip.Addr) bool
	isVisitor func(netip.Addr) bool
	log       *slog.Logger
	gate      *gate
	lender    *lender
	clock     atomic.Pointer[tick]

	// Tests change these three.
	headTimeout, idleTimeout time.Duration
	portable                 bool

	draining, stopping atomic.Bool
	// serving counts the connections that are not with net/http. mu orders an
	// addition to it against the stop.
	mu      sync.Mutex
	serving sync.WaitGroup
	workers workers
}

// tick is a reading of the coarse clock.
type tick struct {
	at   time.Time
	date string
}

// Listen opens a port for a Server.
func Listen(ctx context.Context, address string) (net.Listener, error) {
	// Deadlines end dead connections, and TCP's own probes cost four system calls for each.
	return (&net.ListenConfig{KeepAlive: -1}).Listen(ctx, "tcp", address)
}

// New returns a server for a listener that Listen has opened.
func New(listener net.Listener, config Config) *Server {
	s := &Server{
		listener:    listener,
		shortcut:    config.Shortcut,
		log:         config.Log,
		gate:        newGate(config.MaxConnections),
		headTimeout: HeadTimeout,
		idleTimeout: config.IdleTimeout,
		isProxy:     config.IsProxy,
		isVisitor:   config.IsVisitor,
		workers:     workers{jobs: make(chan func())},
	}
	if config.TLS != nil {
		s.tls = config.TLS.Clone()
		// A visitor sends one request and seldom returns, so gains nothing from HTTP/2 or a session
		// ticket. A proxy's requests too are cheaper by the shortcut. HTTP/2 is for those who offer nothing else.
		s.tls.NextProtos = append([]string{"http/1.1", "h2", "http/1.0"}, s.tls.NextProtos...)
		s.tls.SessionTicketsDisabled = true
	}
	s.lender = newLender(listener.Addr(), config.Handler, &s.draining, log.New(panicLog{config.Log}, "", 0))
	s.lender.server.IdleTimeout = config.IdleTimeout
	s.setClock(time.Now())
	return s
}

func (s *Server) setClock(now time.Time) {
	s.clock.Store(&tick{at: now, date: now.UTC().Format(http.TimeFormat)})
}

// Serve answers requests until Stop is called.
func (s *Server) Serve() error {
	ticker := time.NewTicker(tickEvery)
	defer ticker.Stop()
	stopped := make(chan struct{})
	var background sync.WaitGroup
	defer background.Wait()
	defer close(stopped)
	background.Go(func() {
		for {
			select {
			case now := <-ticker.C:
				s.setClock(now)
			case <-stopped:
				return
			}
		}
	})
	background.Go(s.acceptAll)
	return s.lender.serve()
}

func (s *Server) acceptAll() {
	for {
		socket, err := s.listener.Accept()
		switch {
		case err == nil:
			s.admit(socket.(*net.TCPConn))
		case errors.Is(err, net.ErrClosed):
			return
		case errors.Is(err, syscall.EMFILE), errors.Is(err, syscall.ENFILE):
			if !s.gate.closeQuietest() {
				time.Sleep(tickEvery) // for others to close files
			}
		default:
			s.log.Error("connections cannot be accepted", "cause", err)
			time.Sleep(time.Second)
		}
	}
}

func (s *Server) admit(socket *net.TCPConn) {
	c := newConn(s, socket)
	s.gate.admit(c)
	if !s.start(c, c.open) {
		c.Close()
	}
}

// start runs work for a connection, unless the server is stopping.
func (s *Server) start(c *conn, work func()) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopping.Load() {
		return false
	}
	c.lent.Store(false)
	s.serving.Add(1)
	s.workers.run(func() {
		defer s.serving.Done()
		defer c.survivePanic()
		work()
	})
	return true
}

// Drain has each answer close its connection, so that clients move to another
// node before this one stops.
func (s *Server) Drain() { s.draining.Store(true) }

// Stop finishes the requests that are under way, and cuts off those that outlast ctx.
func (s *Server) Stop(ctx context.Context) {
	s.Drain()
	s.listener.Close()
	s.mu.Lock()
	if !s.stopping.Swap(true) {
		close(s.workers.jobs)
	}
	s.mu.Unlock()
	for _, c := range s.gate.all() {
		if !c.lent.Load() {
			c.readUntil(time.Time{})
		}
	}
	// These come first, since they may yet lend a connection.
	cutOff := context.AfterFunc(ctx, s.gate.closeAll)
	s.serving.Wait()
	cutOff()
	s.lender.stop(ctx)
	s.gate.closeAll()
}

// panicLog keeps the panics that net/http reports. Its other complaints are
// about clients, and like the start of a panic's, they name addresses.
type panicLog struct {
	log *slog.Logger
}

func (p panicLog) Write(line []byte) (int, error) {
	for _, start := range []string{"http: panic serving ", "http2: panic serving "} {
		if rest, ok := strings.CutPrefix(string(line), start); ok {
			_, cause, _ := strings.Cut(rest, ": ")
			p.log.Error("a request panicked", "cause", cause)
		}
	}
	return len(line), nil
}
