package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/gofrs/flock"
	"github.com/pressly/goose/v3"
	"modernc.org/sqlite"
)

const (
	// A long WAL lets a checkpoint write a page once for many commits.
	writerPragmas = "_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)&_pragma=cache_size(-32000)" +
		"&_pragma=wal_autocheckpoint(16000)&_pragma=journal_size_limit(134217728)&_pragma=temp_store(MEMORY)"
	readerPragmas = "_pragma=query_only(1)&_pragma=cache_size(-4000)"
	lookupConns   = 4
	scanConns     = 3
)

// OpenSQLite opens or makes the SQLite file at path, and locks it against other
// servers until Close.
func OpenSQLite(ctx context.Context, path string) (_ *Store, err error) {
	var closers []func() error
	closeAll := func() (err error) {
		for i := len(closers) - 1; i >= 0; i-- {
			err = errors.Join(err, closers[i]())
		}
		return err
	}
	defer func() {
		if err != nil {
			err = errors.Join(fmt.Errorf("opening %s: %w", path, err), closeAll())
		}
	}()

	// As durable as fsync, and quicker. Systems without it keep to fsync.
	_, _ = sqlite.Fdatasync(true)
	file, lock, err := lockFile(path)
	if err != nil {
		return nil, err
	}
	closers = append(closers, lock.Close)
	var pools [3]*sql.DB
	for i, pool := range []struct {
		pragmas string
		conns   int
	}{{writerPragmas, 1}, {readerPragmas, lookupConns}, {readerPragmas, scanConns}} {
		if pools[i], err = sql.Open("sqlite", fileURI(file)+"?_pragma=busy_timeout(5000)&"+pool.pragmas); err != nil {
			return nil, err
		}
		pools[i].SetMaxOpenConns(pool.conns)
		pools[i].SetMaxIdleConns(pool.conns)
		closers = append(closers, pools[i].Close)
	}
	if err := migrate(ctx, pools[0], goose.DialectSQLite3, "sqlite"); err != nil {
		return nil, err
	}
	conn, err := pools[0].Conn(ctx)
	if err != nil {
		return nil, err
	}
	writer := &sqliteWriter{turn: make(chan struct{}, 1), prepared: prepared{prepare: conn.PrepareContext}}
	closers = append(closers, conn.Close, writer.close)

	s := &Store{
		dialect:   standardDialect(),
		lookups:   &prepared{prepare: pools[1].PrepareContext},
		scans:     pools[2],
		transact:  writer.transact,
		exclusive: true,
		backup:    sqliteBackup(file),
		close:     sync.OnceValue(closeAll),
	}
	// Unlike ON CONFLICT DO NOTHING, this needs no statement journal.
	s.insertNew = "INSERT OR IGNORE INTO "
	return s, nil
}

// lockFile makes the file, readable by its owner alone, and takes its lock. It
// returns the file's real path, so that a symbolic link is no way round the lock.
func lockFile(path string) (string, *flock.Flock, error) {
	// An existing file is not opened here: closing it would drop the locks that
	// SQLite holds on it in this process.
	if f, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600); err == nil {
		f.Close()
	} else if !errors.Is(err, os.ErrExist) {
		return "", nil, err
	}
	file, err := filepath.Abs(path)
	if err == nil {
		file, err = filepath.EvalSymlinks(file)
	}
	if err != nil {
		return "", nil, err
	}
	lock := flock.New(file + ".lock")
	locked, err := lock.TryLock()
	if err == nil && !locked {
		err = errors.New("another duan server is already using this file; stop it, or give this one another --data folder")
	}
	return file, lock, err
}

func fileURI(file string) string {
	u := url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(file), "/")}
	return u.String()
}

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
}

func (w *sqliteWriter) transact(ctx context.Context, work func(querier) error) error {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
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
		return err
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
