package sqlstore

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"time"

	"duan/internal/lib/retry"
	"duan/internal/store"
)

// schemas holds a folder for each engine, and in it a file for each format.
//
//go:embed schema
var schemas embed.FS

const (
	lockPause = 50 * time.Millisecond
	// A statement that waits for a table holds up every query behind it. So it gives
	// up after 2 seconds, and the running nodes get blockedPause to catch up.
	blockedPause = time.Second
	maxBlocked   = 20
)

// Format 1's binary reads this table too, and refuses a store with a later version_id.
const createFormatTable = "CREATE TABLE IF NOT EXISTS duan_format" +
	" (version_id BIGINT NOT NULL PRIMARY KEY, is_applied BOOLEAN NOT NULL)"

var errLockTaken = errors.New("another node is migrating the store")

// migrator runs an engine's migrations. The lock and the statements share one
// connection, so the lock lasts exactly as long as the work, however the node ends.
type migrator struct {
	folder string
	// begin comes first, and starts a transaction if the engine can roll a change of
	// schema back. lock then reports whether this node has got the lock.
	begin        []string
	lock, commit string
	// blocked reports whether a statement gave up waiting for a table.
	blocked func(error) bool
}

// run brings the schema up to a format. It refuses one that is later than this program's.
func (m migrator) run(ctx context.Context, db *sql.DB, format int) error {
	// An empty store has no format to read, and any other error will come again.
	found, err := storedFormat(ctx, db)
	if err == nil && found >= format {
		return store.CheckReadable(found)
	}
	for blocked := 0; ; {
		err := m.attempt(ctx, db, format)
		pause := lockPause
		switch {
		case errors.Is(err, errLockTaken):
		case !m.blocked(err):
			return err
		case blocked == maxBlocked:
			return fmt.Errorf("a long transaction, such as a backup, is using the tables; start again when it has ended: %w", err)
		default:
			blocked++
			pause = blockedPause
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

func (m migrator) attempt(ctx context.Context, db *sql.DB, format int) error {
	conn, err := db.Conn(ctx)
	if err != nil {
		return err
	}
	// Closing the connection releases the lock, and rolls back what was not committed.
	defer discard(conn)
	for _, statement := range m.begin {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	var locked bool
	if err := conn.QueryRowContext(ctx, m.lock).Scan(&locked); err != nil {
		return err
	}
	if !locked {
		return errLockTaken
	}
	if _, err := conn.ExecContext(ctx, createFormatTable); err != nil {
		return err
	}
	found, err := storedFormat(ctx, conn)
	if err != nil {
		return err
	}
	for next := found + 1; next <= format; next++ {
		if err := m.apply(ctx, conn, next); err != nil {
			return fmt.Errorf("migrating to format %d: %w", next, err)
		}
	}
	_, err = conn.ExecContext(ctx, m.commit)
	return err
}

// discard closes a connection, in place of handing it back to its pool.
func discard(conn *sql.Conn) {
	_ = conn.Raw(func(any) error { return driver.ErrBadConn })
}

func (m migrator) apply(ctx context.Context, q querier, format int) error {
	steps, err := m.steps(format)
	if err != nil {
		return err
	}
	for _, step := range steps {
		if err := step.run(ctx, q); err != nil {
			return err
		}
	}
	return nil
}

// step is one statement of a migration.
type step struct {
	statement string
	// doneIf, if set, is a query that fails until the statement has been run. It is
	// for MySQL, where a killed node leaves a migration half done.
	doneIf string
}

func (s step) run(ctx context.Context, q querier) error {
	if s.doneIf != "" {
		if _, err := q.ExecContext(ctx, s.doneIf); err == nil {
			return nil
		}
	}
	_, err := q.ExecContext(ctx, s.statement)
	return err
}

// steps reads a format's file, and adds the step that records the format. A
// statement ends with a semicolon at the end of a line, and a comment
// "-- done if: QUERY" before it sets its doneIf.
func (m migrator) steps(format int) ([]step, error) {
	files, err := fs.Glob(schemas, fmt.Sprintf("schema/%s/%05d_*.sql", m.folder, format))
	if err != nil || len(files) != 1 {
		return nil, fmt.Errorf("schema/%s must have one file for format %d", m.folder, format)
	}
	text, err := schemas.ReadFile(files[0])
	if err != nil {
		return nil, err
	}
	var steps []step
	var next step
	for line := range strings.Lines(string(text)) {
		code, comment, _ := strings.Cut(line, "--")
		if query, found := strings.CutPrefix(comment, " done if: "); found {
			next.doneIf = strings.TrimSpace(query)
		}
		code = strings.TrimSpace(code)
		next.statement = strings.TrimSpace(next.statement + "\n" + code)
		if strings.HasSuffix(code, ";") {
			steps = append(steps, next)
			next = step{}
		}
	}
	if next.statement != "" {
		return nil, fmt.Errorf("the last statement of %s has no semicolon", files[0])
	}
	record := fmt.Sprintf("INSERT INTO duan_format (version_id, is_applied) VALUES (%d, TRUE)", format)
	return append(steps, step{statement: record}), nil
}

func storedFormat(ctx context.Context, q querier) (format int, err error) {
	err = eachRow(ctx, q, "SELECT COALESCE(MAX(version_id), 0) FROM duan_format", nil, func(rows *sql.Rows) error {
		return rows.Scan(&format)
	})
	return format, err
}
