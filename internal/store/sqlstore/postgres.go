package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

const connectTimeout = 5 * time.Second

// OpenPostgres opens the PostgreSQL database at a postgres:// URL.
func OpenPostgres(ctx context.Context, address string) (*Store, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// The cause would repeat the address, which may hold a password.
		return nil, errors.New("the store's URL cannot be read; write it like postgres://USER:PASSWORD@HOST:5432/DATABASE")
	}
	config.ConnectTimeout = cmp.Or(config.ConnectTimeout, connectTimeout)
	e := &engine{
		dialect: standardDialect(), connector: stdlib.GetConnector(*config), goose: goose.DialectPostgres, schema: "postgres",
		session: []string{
			"SET idle_in_transaction_session_timeout = '10s'",
			"SET default_transaction_isolation = 'read committed'",
			// Every query has an index, and a plan made while a table was still
			// empty would go on reading all of it.
			"SET enable_seqscan = off",
			"SET jit = off",
		},
		// The number is "duan" in ASCII.
		lock: "SELECT pg_try_advisory_lock(1685414254)", unlock: "SELECT pg_advisory_unlock(1685414254)",
		reword: numberArguments,
		deadlocked: func(err error) bool {
			cause, ok := errors.AsType[*pgconn.PgError](err)
			return ok && cause.Code == "40P01"
		},
	}
	e.insertNew, e.skipClashes = "INSERT INTO ", " ON CONFLICT DO NOTHING"
	return e.open(ctx)
}

// numberArguments turns each ? into $1, $2 and so on.
func numberArguments(query string) string {
	out := make([]byte, 0, 2*len(query))
	for n := int64(1); ; n++ {
		before, after, found := strings.Cut(query, "?")
		if out = append(out, before...); !found {
			return string(out)
		}
		out, query = strconv.AppendInt(append(out, '$'), n, 10), after
	}
}
