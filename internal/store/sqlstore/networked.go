package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/pressly/goose/v3"
)

// engine is a SQL server that many nodes share.
type engine struct {
	dialect
	connector driver.Connector
	goose     goose.Dialect
	schema    string
	// session is run on each new connection. It must see to it that a
	// transaction whose node has been cut off soon gives up its locks.
	session []string
	// lock and unlock keep nodes from setting the schema up at the same time.
	lock, unlock string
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

func (e *engine) pool(size int) *sql.DB {
	db := sql.OpenDB(e)
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	db.SetConnMaxIdleTime(10 * time.Second)
	return db
}

// open takes up to 22 connections.
func (e *engine) open(ctx context.Context) (*Store, error) {
	lookups, scans, writes := e.pool(12), e.pool(4), e.pool(6)
	e.lockCounts = "SELECT id FROM counts_lock FOR UPDATE"
	s := &Store{
		dialect: e.dialect, lookups: e.on(lookups), scans: e.on(scans),
		transact: func(ctx context.Context, work func(querier) error) error {
			for {
				if err := e.attempt(ctx, writes, work); err == nil || !e.deadlocked(err) {
					return err
				}
			}
		},
		close: func() error { return errors.Join(lookups.Close(), scans.Close(), writes.Close()) },
	}
	if err := e.setUp(ctx, writes); err != nil {
		return nil, errors.Join(fmt.Errorf("opening the store: %w", err), s.Close())
	}
	return s, nil
}

func (e *engine) setUp(ctx context.Context, db *sql.DB) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	for locked := false; !locked; {
		if err := conn.QueryRowContext(ctx, e.lock).Scan(&locked); err != nil {
			return err
		} else if !locked {
			time.Sleep(50 * time.Millisecond)
		}
	}
	err = migrate(ctx, db, e.goose, e.schema)
	_, unlocking := conn.ExecContext(ctx, e.unlock)
	return errors.Join(err, unlocking)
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
