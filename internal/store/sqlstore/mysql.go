package sqlstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/go-sql-driver/mysql"

	"duan/internal/store"
)

// OpenMySQL opens the MySQL or MariaDB database at a mysql:// URL, whose query
// may hold the driver's parameters, such as tls=true.
func OpenMySQL(ctx context.Context, address string) (*Store, error) {
	e, err := mysqlEngine(address)
	if err != nil {
		return nil, err
	}
	return e.open(ctx)
}

// ReadMySQL opens the database for reading alone, in the format that it has.
func ReadMySQL(ctx context.Context, address string) (*Store, error) {
	e, err := mysqlEngine(address)
	if err != nil {
		return nil, err
	}
	return e.read(ctx)
}

// The lock lies on the connection that runs the statements. So it is never idle
// for wait_timeout, and a killed node keeps the lock until its last statement ends.
var mysqlMigrator = migrator{
	folder: "mysql",
	begin:  []string{"SET SESSION lock_wait_timeout = 2"},
	lock:   "SELECT GET_LOCK(CONCAT('duan ', LEFT(DATABASE(), 50)), 0)",
	commit: "COMMIT",
	blocked: func(err error) bool {
		cause, ok := errors.AsType[*mysql.MySQLError](err)
		return ok && (cause.Number == mysqlDeadlock || cause.Number == mysqlLockTimeout)
	},
}

const (
	mysqlLockTimeout = 1205
	mysqlDeadlock    = 1213
)

func mysqlEngine(address string) (*engine, error) {
	u, err := url.Parse(address)
	if err != nil || len(u.Path) < 2 {
		return nil, errors.New("the store's URL cannot be read; write it like mysql://USER:PASSWORD@HOST:3306/DATABASE")
	}
	config, err := mysql.ParseDSN("tcp(" + u.Host + ")/" + strings.TrimPrefix(u.EscapedPath(), "/") + "?" + u.RawQuery)
	if err != nil {
		return nil, fmt.Errorf("the store's URL cannot be read: %w", err)
	}
	config.User = u.User.Username()
	config.Passwd, _ = u.User.Password()
	config.Timeout, config.ReadTimeout = cmp.Or(config.Timeout, connectTimeout), cmp.Or(config.ReadTimeout, time.Minute)
	// One round trip for a statement, in place of three.
	config.InterpolateParams, config.ClientFoundRows, config.ParseTime, config.Logger = true, false, true, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	withoutTimeout := config.Clone()
	withoutTimeout.ReadTimeout = 0
	unhurried, err := mysql.NewConnector(withoutTimeout)
	if err != nil {
		return nil, err
	}
	e := &engine{
		connector: connector, unhurried: unhurried, migrator: mysqlMigrator,
		session: []string{"SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED", "SET SESSION wait_timeout = 20"},
		deadlocked: func(err error) bool {
			cause, ok := errors.AsType[*mysql.MySQLError](err)
			return ok && cause.Number == mysqlDeadlock
		},
		dialect: dialect{
			insertNew: "INSERT IGNORE INTO ",
			onClash:   func(string) string { return " ON DUPLICATE KEY UPDATE " },
			incoming:  func(column string) string { return "VALUES(" + column + ")" },
			// The planner uses no index for a comparison of pairs.
			before: func(created, id string, p store.Position) (string, args) {
				at := p.CreatedAt.UnixMicro()
				return "(" + created + " < ? OR " + created + " = ? AND " + id + " < ?)", args{at, at, []byte(p.ID)}
			},
		},
	}
	return e, nil
}
