package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"sync"
)

// prepared runs short statements, each parsed once. It does not watch the
// context while one runs, which would cost the driver a goroutine each time.
type prepared struct {
	prepare    func(ctx context.Context, query string) (*sql.Stmt, error)
	statements sync.Map
}

func (p *prepared) statement(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if known, ok := p.statements.Load(query); ok {
		return known.(*sql.Stmt), nil
	}
	stmt, err := p.prepare(context.Background(), query)
	if err != nil {
		return nil, err
	}
	known, raced := p.statements.LoadOrStore(query, stmt)
	if raced {
		stmt.Close()
	}
	return known.(*sql.Stmt), nil
}

func (p *prepared) ExecContext(ctx context.Context, query string, a ...any) (sql.Result, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.Exec(a...)
}

func (p *prepared) QueryContext(ctx context.Context, query string, a ...any) (*sql.Rows, error) {
	stmt, err := p.statement(ctx, query)
	if err != nil {
		return nil, err
	}
	return stmt.Query(a...)
}

// sqliteWriter is the one connection that writes. Callers take turns in the
// order that they came, which SQLite's own busy waiting does not give.
type sqliteWriter struct {
	prepared
	turn chan struct{}
	wal  walLimit
}

func (w *sqliteWriter) transact(ctx context.Context, work func(querier) error) error {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := w.wal.fit(ctx); err != nil {
		return err
	}
	if _, err := w.ExecContext(ctx, "BEGIN IMMEDIATE"); err != nil {
		return err
	}
	committed := false
	defer func() {
		if !committed {
			// This fails if SQLite has rolled back already, as on a full disk.
			_, _ = w.ExecContext(context.Background(), "ROLLBACK")
		}
	}()
	if err := work(w); err != nil {
		return markPermanent(err)
	}
	_, err := w.ExecContext(ctx, "COMMIT")
	committed = err == nil
	return err
}

func (w *sqliteWriter) close() (err error) {
	w.turn <- struct{}{}
	defer func() { <-w.turn }()
	for _, stmt := range w.statements.Range {
		err = errors.Join(err, stmt.(*sql.Stmt).Close())
	}
	return err
}
