package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
)

// firstTables are the tables of format 1, each with columns that tell it from
// another program's. A new store has these names too, until its second migration.
var firstTables = []struct {
	name    string
	columns []string
}{
	{"links", []string{"id", "code", "fold", "destination", "url"}},
	{"tags", []string{"tag", "created", "id"}},
	{"claims", []string{"token", "id"}},
	{"counts", []string{"subject", "quarter", "loose"}},
	{"totals", []string{"id", "clicks", "bots"}},
	{"records", []string{"kind", "name", "version", "body"}},
	{"counts_lock", []string{"id"}},
}

// checkUsable refuses a database that cannot be a store, before anything is made in it.
func (e *engine) checkUsable(ctx context.Context, db *sql.DB) error {
	if err := db.PingContext(ctx); err != nil {
		return err
	}
	if e.checkEncoding != nil {
		if err := e.checkEncoding(ctx, db); err != nil {
			return err
		}
	}
	format, err := storedFormat(ctx, db)
	if err == nil && format > 1 {
		return nil
	}
	return e.checkNamesAreFree(ctx, db)
}

func (e *engine) checkNamesAreFree(ctx context.Context, db *sql.DB) error {
	query := "SELECT column_name FROM information_schema.columns WHERE table_name = ? AND table_schema = " + e.schema
	for _, table := range firstTables {
		found, err := texts(ctx, e.on(db), query, table.name)
		if err != nil {
			return err
		}
		for _, column := range table.columns {
			if len(found) > 0 && !slices.Contains(found, column) {
				return fmt.Errorf("the table %q is another program's, since it has no column %q; "+
					"give duan a database of its own", table.name, column)
			}
		}
	}
	return nil
}

// checkTables refuses a store that has lost a table, or the right to read one.
func checkTables(ctx context.Context, db *sql.DB) error {
	for _, table := range []string{"links", "tags", "claims", "counts", "totals", "records", "secrets", "campaigns", "blocks"} {
		if _, err := texts(ctx, db, "SELECT 1 FROM duan_"+table+" LIMIT 0"); err != nil {
			return fmt.Errorf("the table duan_%s cannot be read: %w", table, err)
		}
	}
	return nil
}

// checkPostgresEncoding tries whether text comes back as it was sent. It does under
// UTF8, and under SQL_ASCII and LATIN1, which take any bytes.
func checkPostgresEncoding(ctx context.Context, db *sql.DB) error {
	sample := "短链接😀"
	for r := rune(0x80); r < 0xc0; r++ { // every byte that can continue a character
		sample += string(r)
	}
	echo, err := texts(ctx, db, "SELECT $1::text", sample)
	if err != nil && !isPermanent(err) {
		return err
	}
	if slices.Equal(echo, []string{sample}) {
		return nil
	}
	var server, client string
	const encodings = "SELECT current_setting('server_encoding'), current_setting('client_encoding')"
	if err := db.QueryRowContext(ctx, encodings).Scan(&server, &client); err != nil {
		return err
	}
	return fmt.Errorf("the database's encoding is %s and its client_encoding is %s, but duan needs UTF8 for both; "+
		"make one with CREATE DATABASE NAME ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0", server, client)
}

// UnsafeSettings returns the server's settings under which a crash of its machine
// can lose links, and which duan cannot change for its own connections.
func (s *Store) UnsafeSettings(ctx context.Context) ([]string, error) {
	if s.unsafeSettings == "" {
		return nil, nil
	}
	return texts(ctx, s.lookups, s.unsafeSettings)
}

// texts returns the rows of a query that has one column.
func texts(ctx context.Context, q querier, query string, a ...any) ([]string, error) {
	var found []string
	err := eachRow(ctx, q, query, a, func(rows *sql.Rows) error {
		var text string
		err := rows.Scan(&text)
		found = append(found, text)
		return err
	})
	return found, err
}
