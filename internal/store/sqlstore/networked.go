package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"

	"duan/internal/store"
)

// engine is a SQL server that many nodes share.
type engine struct {
	dialect
	connector *primary
	// unhurried, if set, takes the place of connector for migrations, whose
	// statements must not time out.
	unhurried *primary
	migrator  migrator
	maxConns  int
	// schema is an expression for the name of the schema in which tables are made.
	schema string
	// checkEncoding, if set, refuses a database that cannot hold all text.
	checkEncoding func(context.Context, *sql.DB) error
	// session is run on each new connection. It must see to it that a
	// transaction whose node has been cut off soon gives up its locks.
	session []string
	// reword puts a query into the engine's own form, if it has one.
	reword func(query string) string
	// deadlocked reports whether a transaction was rolled back to let another go on.
	deadlocked func(error) bool
}

// Connect implements driver.Connector.
func (e *engine) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := e.connector.Connect(ctx)
	if err != nil {
		return nil, err
	}
	for _, statement := range e.session {
		if _, err := conn.(driver.ExecerContext).ExecContext(ctx, statement, nil); err != nil {
			return nil, errors.Join(err, conn.Close())
		}
	}
	return conn, nil
}

// Driver implements driver.Connector.
func (e *engine) Driver() driver.Driver { return e.connector.Driver() }

// open brings the store up to store.Format, and connects to it.
func (e *engine) open(ctx context.Context) (*Store, error) {
	if err := e.prepare(ctx); err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	return e.store(), nil
}

func (e *engine) prepare(ctx context.Context) error {
	db := e.pool(1)
	defer db.Close()
	if err := e.checkUsable(ctx, db); err != nil {
		return err
	}
	if err := e.migrate(ctx, store.Format); err != nil {
		return err
	}
	return checkTables(ctx, db)
}

func (e *engine) migrate(ctx context.Context, format int) error {
	own := *e
	if e.unhurried != nil {
		own.connector = e.unhurried
	}
	db := sql.OpenDB(&own)
	defer db.Close()
	return e.migrator.run(ctx, db, format)
}

// read connects to the store as it is. A read-only server will do, if none is writable.
func (e *engine) read(ctx context.Context) (*Store, error) {
	db := e.pool(1)
	defer db.Close()
	if err := db.PingContext(ctx); errors.Is(err, errNotPrimary) {
		e.connector.acceptReadOnly = true
	} else if err != nil {
		return nil, fmt.Errorf("opening the store: %w", err)
	}
	format, err := readableFormat(ctx, db)
	if err != nil {
		return nil, err
	}
	s := e.store()
	s.onlyRead(format)
	return s, nil
}

func (e *engine) store() *Store {
	lookups, scans, writes := e.pools()
	return &Store{
		dialect: e.dialect, lookups: e.on(lookups), scans: e.on(scans), doubtPrimary: e.connector.doubt,
		transact: func(ctx context.Context, work func(querier) error) error {
			for {
				if err := e.attempt(ctx, writes, work); err == nil || !e.deadlocked(err) {
					return markPermanent(err)
				}
			}
		},
		close: func() error { return errors.Join(lookups.Close(), scans.Close(), writes.Close()) },
	}
}

func (e *engine) attempt(ctx context.Context, db *sql.DB, work func(querier) error) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit
	if err := work(e.on(tx)); err != nil {
		return err
	}
	// A driver need not watch the context while it commits, and a cut connection
	// would then hold the caller for ever.
	committed := make(chan error, 1)
	go func() { committed <- tx.Commit() }()
	select {
	case err := <-committed:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (e *engine) on(q querier) querier {
	if e.reword == nil {
		return q
	}
	return reworded{q, e.reword}
}

type reworded struct {
	querier
	reword func(string) string
}

func (r reworded) ExecContext(ctx context.Context, query string, a ...any) (sql.Result, error) {
	return r.querier.ExecContext(ctx, r.reword(query), a...)
}

func (r reworded) QueryContext(ctx context.Context, query string, a ...any) (*sql.Rows, error) {
	return r.querier.QueryContext(ctx, r.reword(query), a...)
}
