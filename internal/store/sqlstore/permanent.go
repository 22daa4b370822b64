package sqlstore

import (
	"errors"
	"slices"
	"strings"

	"github.com/go-sql-driver/mysql"
	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"duan/internal/lib/fault"
)

// These list the errors that the same statement would get again. Whatever is not
// listed may pass. That includes a missing table, as during a restore.
var (
	// Each is a SQLSTATE, or a whole class of them.
	postgresPermanent = []string{
		"22",                      // data exception
		"23",                      // integrity constraint violation
		"42501",                   // insufficient privilege
		"42601", "42703", "42883", // syntax error, undefined column, undefined function
		"42804",          // datatype mismatch
		"54",             // program limit exceeded
		"P0001",          // raised by a trigger
		"XX001", "XX002", // corrupted data or index
	}
	// MySQL's SQLSTATEs will not do: 42000 is also a limit on connections.
	mysqlPermanent = []uint16{
		1048, 1364, // a column that is left null
		1054, 1064, // unknown column, syntax error
		1142, 1143, // privilege denied on a table or a column
		1153,                   // larger than max_allowed_packet
		1264, 1300, 1366, 1406, // a value that does not fit its column
		1451, 1452, // foreign key
		1644,       // raised by a trigger
		3819, 4025, // CHECK, on MySQL and on MariaDB
	}
	sqlitePermanent = []int{
		sqlite3.SQLITE_CONSTRAINT, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_MISMATCH,
		sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_TOOBIG,
	}
)

// markPermanent marks an engine's error if a retry will not mend it.
func markPermanent(err error) error {
	if err != nil && isPermanent(err) {
		return fault.Permanent(err)
	}
	return err
}

func isPermanent(err error) bool {
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); connecting {
		return false
	}
	if cause, ok := errors.AsType[*pgconn.PgError](err); ok {
		return slices.ContainsFunc(postgresPermanent, func(code string) bool { return strings.HasPrefix(cause.Code, code) })
	}
	if cause, ok := errors.AsType[*mysql.MySQLError](err); ok {
		return slices.Contains(mysqlPermanent, cause.Number)
	}
	if cause, ok := errors.AsType[*sqlite.Error](err); ok {
		const primaryCode = 0xff
		return slices.Contains(sqlitePermanent, cause.Code()&primaryCode)
	}
	return false
}
