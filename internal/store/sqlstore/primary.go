package sqlstore

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"
)

const (
	// trustFor is how long a server's word that it is writable holds. A busy
	// connection thus asks ten times a second, rather than before each query.
	trustFor = 100 * time.Millisecond
	// askTimeout ends a connection whose server has gone silent.
	askTimeout = 2 * time.Second
)

var errNotPrimary = errors.New("the server is read-only, and duan needs a writable primary")

// server is one of the hosts in a store's URL.
type server struct {
	address   string
	connector driver.Connector
}

// primary is a driver.Connector that connects to whichever of its servers is
// writable. A standby or a former primary may lack links and edits, so it must not
// answer reads either.
type primary struct {
	servers []server
	// ifWritable is a query that gives a row only on a writable server.
	ifWritable string
	// acceptReadOnly is for reading a store that no longer has a writable server.
	acceptReadOnly bool

	// current is the server of the latest connection, and first is the one to try
	// first. They differ after a failure, so that a silent server, which takes all
	// of one caller's time, does not also take the next one's.
	current, first atomic.Int64
	// doubts counts the events after which each connection must ask again.
	doubts atomic.Int64
}

// Driver implements driver.Connector.
func (p *primary) Driver() driver.Driver { return p.servers[0].connector.Driver() }

// Connect implements driver.Connector.
func (p *primary) Connect(ctx context.Context) (driver.Conn, error) {
	var failures []error
	count := int64(len(p.servers))
	at := p.first.Load()
	for range count {
		conn, err := p.connectTo(ctx, at)
		if err == nil {
			p.first.Store(at)
			p.current.Store(at)
			// The same address may now lead to a new primary. What the node reads
			// there must not be followed by an older answer from the last one.
			p.doubt()
			return conn, nil
		}
		failures = append(failures, fmt.Errorf("%s: %w", p.servers[at].address, err))
		next := (at + 1) % count
		if !errors.Is(ctx.Err(), context.Canceled) {
			p.first.CompareAndSwap(at, next)
		}
		if ctx.Err() != nil {
			break
		}
		at = next
	}
	return nil, errors.Join(failures...)
}

func (p *primary) connectTo(ctx context.Context, at int64) (*primaryConn, error) {
	inner, err := p.servers[at].connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	conn := &primaryConn{driverConn: inner.(driverConn), primary: p, server: at}
	if err := conn.ask(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	return conn, nil
}

// doubt makes every connection ask again, before its next use, whether its server
// is still writable.
func (p *primary) doubt() { p.doubts.Add(1) }

// driverConn is what database/sql uses of both drivers' connections.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
}

// primaryConn is a connection that ends once its server stops being the primary.
// Making a server read-only closes no connection, and nor does moving its address.
type primaryConn struct {
	driverConn
	primary *primary
	server  int64
	// askedAt and doubts are from just before the server last said it was writable.
	askedAt time.Time
	doubts  int64
	// inTransaction is set from BeginTx until the connection's next user.
	inTransaction bool
}

func (c *primaryConn) ask(ctx context.Context) error {
	if c.primary.acceptReadOnly {
		return nil
	}
	now := time.Now()
	doubts := c.primary.doubts.Load()
	rows, err := c.driverConn.QueryContext(ctx, c.primary.ifWritable, nil)
	if err != nil {
		return err
	}
	err = rows.Next(make([]driver.Value, 1))
	if err == io.EOF { //nolint:errorlint // A wrapped EOF is a broken connection, not the end of the rows.
		err = errNotPrimary
	}
	if err := errors.Join(err, rows.Close()); err != nil {
		return err
	}
	c.askedAt, c.doubts = now, doubts
	return nil
}

// confirm returns driver.ErrBadConn unless the server is still the primary.
// database/sql then drops the connection, and uses another.
func (c *primaryConn) confirm(ctx context.Context) error {
	if c.inTransaction {
		return nil
	}
	if c.server != c.primary.current.Load() {
		return driver.ErrBadConn
	}
	if time.Since(c.askedAt) < trustFor && c.doubts == c.primary.doubts.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, askTimeout)
	defer cancel()
	if err := c.ask(ctx); err != nil {
		return fmt.Errorf("%w: %w", driver.ErrBadConn, err)
	}
	return nil
}

// QueryContext implements driver.QueryerContext.
func (c *primaryConn) QueryContext(ctx context.Context, query string, a []driver.NamedValue) (driver.Rows, error) {
	if err := c.confirm(ctx); err != nil {
		return nil, err
	}
	return c.driverConn.QueryContext(ctx, query, a)
}

// BeginTx implements driver.ConnBeginTx.
func (c *primaryConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	if err := c.confirm(ctx); err != nil {
		return nil, err
	}
	c.inTransaction = true
	return c.driverConn.BeginTx(ctx, options)
}

// ResetSession implements driver.SessionResetter.
func (c *primaryConn) ResetSession(ctx context.Context) error {
	c.inTransaction = false
	return c.driverConn.ResetSession(ctx)
}

// IsValid implements driver.Validator, which only MySQL's driver does.
func (c *primaryConn) IsValid() bool {
	validator, ok := c.driverConn.(driver.Validator)
	return !ok || validator.IsValid()
}
