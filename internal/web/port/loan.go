package port

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"math"
	"net"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

// halfCloseGrace is how long a request goes on after its client has stopped sending. Such a
// client may have left, or may have closed only its own side and still wait for the answer.
// One that stops once the answer has begun has left, as when a command is interrupted.
const halfCloseGrace = 5 * time.Second

// loan is a connection while net/http has it.
//
// net/http would read ahead, and the connection could then never be taken back. So a
// loan gives it one head, and then as many bytes as net/http itself has found the
// body to have. If the next request is the Shortcut's, the loan ends.
type loan struct {
	net.Conn
	conn *conn
	// ended is set once the connection has been taken back or closed.
	ended      atomic.Bool
	inLongHead atomic.Bool
	// answering is set once some of the answer has been sent.
	answering atomic.Bool
	// giveUp cancels the request that is under way.
	giveUp context.CancelFunc

	phase   phase
	scanner headScanner
	// headBytes have been given out, and bodyBytes are still to be.
	headBytes int
	bodyBytes int64
	// gathered is the rest of a long head, which is still to be given out.
	gathered []byte
}

type phase int

const (
	inHead phase = iota
	afterHead
	betweenRequests
)

func newLoan(c *conn) *loan { return &loan{Conn: c.stream, conn: c} }

// requestBegan comes before the handler, and so before any reading of a body.
func (l *loan) requestBegan(w http.ResponseWriter, r *http.Request) {
	l.answering.Store(false)
	if secure, ok := l.Conn.(*tls.Conn); ok {
		r.TLS = new(secure.ConnectionState())
	}
	switch {
	case r.ContentLength > 0:
		l.bodyBytes = r.ContentLength
	case r.ContentLength < 0:
		// Only net/http knows where this body ends, so no request may follow it.
		l.bodyBytes = math.MaxInt64
		w.Header().Set("Connection", "close")
	}
}

// requestEnded comes after the answer, while nothing reads.
func (l *loan) requestEnded() {
	if l.bodyBytes == 0 {
		l.phase = betweenRequests
	}
}

func (l *loan) Read(p []byte) (int, error) {
	if l.ended.Load() {
		return 0, io.EOF
	}
	if l.bodyBytes > 0 {
		return l.readBody(p)
	}
	if l.phase == inHead && l.headBytes >= inputSize {
		return l.readLongHead(p)
	}
	in := &l.conn.in
	if l.phase == afterHead {
		return 0, l.watchClient()
	}
	for l.phase == betweenRequests {
		if err := l.fill(); err != nil {
			return 0, err
		}
		in.skipBlankLines()
		if head := in.head(); head != nil && l.conn.server.shortcut.Takes(head) {
			return 0, l.giveBack()
		}
		if !in.empty() {
			l.phase, l.scanner, l.headBytes = inHead, headScanner{}, 0
		}
	}
	if err := l.fill(); err != nil {
		return 0, err
	}
	return l.readHead(p), nil
}

// watchClient serves the read by which net/http listens, during a request, for the client
// to leave. An error cancels the request, and anything else ends the listening.
func (l *loan) watchClient() error {
	err := l.fill()
	if errors.Is(err, io.EOF) && !l.answering.Load() {
		time.AfterFunc(halfCloseGrace, l.giveUp)
		return nil
	}
	return err
}

func (l *loan) Write(p []byte) (int, error) {
	l.answering.Store(true)
	return l.Conn.Write(p)
}

// fill waits until some bytes are unused.
func (l *loan) fill() error {
	in := &l.conn.in
	if !in.empty() {
		return nil
	}
	n, err := l.Conn.Read(in.room())
	in.add(n)
	if n > 0 {
		return nil
	}
	return err
}

func (l *loan) readHead(p []byte) int {
	in := &l.conn.in
	data := in.unused()
	n, ended := l.scanner.scan(data[:min(len(data), len(p))])
	copy(p, data[:n])
	in.use(n)
	l.headBytes += n
	if ended {
		l.phase = afterHead
	}
	return n
}

var headBuffers = sync.Pool{New: func() any { return new([MaxHead]byte) }}

// readLongHead gives out the rest of a head only once all of it has come, or too much.
// net/http would copy it again and again as it grew, even if it never ended.
func (l *loan) readLongHead(p []byte) (int, error) {
	if len(l.gathered) == 0 {
		if err := l.gather(); err != nil {
			return 0, err
		}
	}
	n := copy(p, l.gathered)
	if l.gathered = l.gathered[n:]; len(l.gathered) > 0 {
		return n, nil
	}
	l.gathered = nil
	if !l.inLongHead.Load() {
		l.phase = afterHead
	}
	return n, nil
}

func (l *loan) gather() error {
	if !l.inLongHead.Swap(true) {
		l.conn.server.lender.admitLongHead(l)
	}
	buffer := headBuffers.Get().(*[MaxHead]byte)
	defer headBuffers.Put(buffer)

	in, size := &l.conn.in, 0
	for ended := false; !ended && size < len(buffer); {
		if err := l.fill(); err != nil {
			return err
		}
		data := in.unused()
		var n int
		n, ended = l.scanner.scan(data[:min(len(data), len(buffer)-size)])
		size += copy(buffer[size:], data[:n])
		in.use(n)
		l.inLongHead.Store(!ended)
	}
	l.gathered = bytes.Clone(buffer[:size])
	return nil
}

func (l *loan) readBody(p []byte) (n int, err error) {
	in := &l.conn.in
	p = p[:min(int64(len(p)), l.bodyBytes)]
	if in.empty() {
		in.release()
		n, err = l.Conn.Read(p)
	} else {
		n = copy(p, in.unused())
		in.use(n)
	}
	l.bodyBytes -= int64(n)
	return n, err
}

// giveBack ends the loan, and returns what makes net/http let go.
func (l *loan) giveBack() error {
	if !l.ended.Swap(true) && !l.conn.server.start(l.conn, l.conn.serve) {
		// The server is stopping, and waits for net/http, whose goroutine this is.
		l.conn.serve()
	}
	return io.EOF
}

func (l *loan) Close() error {
	if l.ended.Swap(true) {
		return nil
	}
	return l.Conn.Close()
}

// CloseWrite lets net/http see a refusal through to a client that is still sending.
func (l *loan) CloseWrite() error {
	return l.Conn.(interface{ CloseWrite() error }).CloseWrite()
}
