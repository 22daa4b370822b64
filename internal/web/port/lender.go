package port

import (
	"context"
	"errors"
	"log"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

const (
	bodyTimeout   = time.Minute
	answerTimeout = 2 * time.Minute
	// maxStreams bounds the requests at once on one connection of HTTP/2.
	maxStreams = 32
	// maxLongHeads bounds the heads of more than inputSize that are still arriving.
	maxLongHeads = 256
)

// lender is net/http's server, and the listener from which that takes its connections.
type lender struct {
	server  *http.Server
	address net.Addr
	waiting chan net.Conn
	closed  chan struct{}
	close   func()

	// longHeads holds the latest loans that have had a long head, in a ring.
	longHeads [maxLongHeads]atomic.Pointer[loan]
	newest    atomic.Uint64
}

type loanKey struct{}

func newLender(address net.Addr, handler http.Handler, draining *atomic.Bool, errorLog *log.Logger) *lender {
	l := &lender{address: address, waiting: make(chan net.Conn), closed: make(chan struct{})}
	l.close = sync.OnceFunc(func() { close(l.closed) })
	l.server = &http.Server{
		MaxHeaderBytes:    MaxHead - 4096, // net/http allows 4 KiB more than it is told
		ReadHeaderTimeout: HeadTimeout,
		ReadTimeout:       bodyTimeout,
		WriteTimeout:      answerTimeout,
		ErrorLog:          errorLog,
		HTTP2:             &http.HTTP2Config{MaxConcurrentStreams: maxStreams, MaxReadFrameSize: 16 << 10},
		// A loan must hear of every request.
		DisableGeneralOptionsHandler: true,
		ConnContext: func(ctx context.Context, c net.Conn) context.Context {
			if loan, ok := c.(*loan); ok {
				ctx, loan.giveUp = context.WithCancel(ctx)
			}
			return context.WithValue(ctx, loanKey{}, c)
		},
		ConnState: func(c net.Conn, state http.ConnState) {
			if loan, ok := c.(*loan); ok && state == http.StateIdle {
				loan.requestEnded()
			}
		},
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if loan, ok := r.Context().Value(loanKey{}).(*loan); ok {
				loan.requestBegan(w, r)
			}
			if draining.Load() {
				w.Header().Set("Connection", "close")
			}
			if r.Method != http.MethodOptions || r.RequestURI != "*" {
				handler.ServeHTTP(w, r)
			}
		}),
	}
	return l
}

func (l *lender) serve() error {
	if err := l.server.Serve(l); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (l *lender) stop(ctx context.Context) {
	if l.server.Shutdown(ctx) != nil {
		l.server.Close()
	}
}

func (l *lender) lend(c net.Conn) {
	select {
	case l.waiting <- c:
	case <-l.closed:
		c.Close()
	}
}

// admitLongHead closes the oldest connection whose long head is still arriving, if
// there are too many. A real client's comes within moments.
func (l *lender) admitLongHead(newest *loan) {
	oldest := l.longHeads[l.newest.Add(1)%maxLongHeads].Swap(newest)
	if oldest != nil && oldest != newest && oldest.inLongHead.Load() {
		oldest.conn.Close()
	}
}

// Accept implements net.Listener.
func (l *lender) Accept() (net.Conn, error) {
	select {
	case c := <-l.waiting:
		return c, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// Close implements net.Listener.
func (l *lender) Close() error {
	l.close()
	return nil
}

// Addr implements net.Listener.
func (l *lender) Addr() net.Addr { return l.address }
