package cluster

import (
	"context"
	"database/sql"
	"fmt"
	"os/exec"
	"regexp"
	"strings"
)

// Dumper is a Server that can save a store as text in its own language, with no
// help from duan's code, and load that into an empty store. It is for small stores.
type Dumper interface {
	Server
	Dump(ctx context.Context, store string) (string, error)
	Load(ctx context.Context, store, dump string) error
}

// Dump implements Dumper.
func (s *SQL) Dump(ctx context.Context, store string) (string, error) {
	if s.engine == Postgres {
		return dumpPostgres(ctx, store)
	}
	db, err := s.open(Database(store))
	if err != nil {
		return "", err
	}
	defer db.Close()
	tables, err := readAll(ctx, db, "SHOW TABLES")
	if err != nil {
		return "", err
	}
	var dump strings.Builder
	for _, table := range tables {
		if err := dumpMySQLTable(ctx, db, table[0].String, &dump); err != nil {
			return "", err
		}
	}
	return dump.String(), nil
}

var pgDump = program{name: "pg_dump", source: "Debian's postgresql"}

// notSQL matches comments, and the commands that only psql knows.
var notSQL = regexp.MustCompile(`(?m)^(--|\\(un)?restrict ).*\n`)

func dumpPostgres(ctx context.Context, store string) (string, error) {
	path, err := pgDump.find()
	if err != nil {
		return "", err
	}
	dump, err := exec.CommandContext(ctx, path, "--inserts", "--no-owner", store).Output()
	return notSQL.ReplaceAllString(string(dump), ""), err
}

func dumpMySQLTable(ctx context.Context, db *sql.DB, table string, dump *strings.Builder) error {
	definition, err := readAll(ctx, db, "SHOW CREATE TABLE "+table)
	if err != nil {
		return err
	}
	fmt.Fprintf(dump, "%s;\n", definition[0][1].String)
	rows, err := readAll(ctx, db, "SELECT * FROM "+table)
	if err != nil || len(rows) == 0 {
		return err
	}
	tuples := make([]string, len(rows))
	for i, row := range rows {
		values := make([]string, len(row))
		for j, value := range row {
			values[j] = mysqlLiteral(value)
		}
		tuples[i] = "(" + strings.Join(values, ", ") + ")"
	}
	fmt.Fprintf(dump, "INSERT INTO %s VALUES\n%s;\n", table, strings.Join(tuples, ",\n"))
	return nil
}

// plainText matches numbers, times and names, which need no escaping.
var plainText = regexp.MustCompile(`^[\w :.-]*$`)

func mysqlLiteral(value sql.NullString) string {
	switch {
	case !value.Valid:
		return "NULL"
	case plainText.MatchString(value.String):
		return "'" + value.String + "'"
	}
	return fmt.Sprintf("X'%x'", value.String)
}

func readAll(ctx context.Context, db *sql.DB, query string) (all [][]sql.NullString, err error) {
	rows, err := db.QueryContext(ctx, query)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	if err != nil {
		return nil, err
	}
	for rows.Next() {
		row := make([]sql.NullString, len(columns))
		places := make([]any, len(row))
		for i := range row {
			places[i] = &row[i]
		}
		if err := rows.Scan(places...); err != nil {
			return nil, err
		}
		all = append(all, row)
	}
	return all, rows.Err()
}

// Load implements Dumper.
func (s *SQL) Load(ctx context.Context, store, dump string) error {
	if s.engine == Postgres {
		return s.Exec(ctx, Database(store), dump)
	}
	for statement := range strings.SplitSeq(strings.TrimSuffix(dump, ";\n"), ";\n") {
		if err := s.Exec(ctx, Database(store), statement); err != nil {
			return err
		}
	}
	return nil
}
