package cluster

import (
	"context"
	"database/sql"
	"os"
	"path/filepath"
	"syscall"

	"duan/internal/testlab/launch"

	"github.com/go-sql-driver/mysql"
	_ "github.com/jackc/pgx/v5/stdlib" // the driver "pgx"
)

// SQL is a PostgreSQL, MariaDB or MySQL server. Its settings for memory and for
// durability are the engine's own defaults.
type SQL struct {
	*Process
	engine Engine
}

// Postgres starts PostgreSQL.
func (l *Lab) Postgres(ctx context.Context) (*SQL, error) {
	prepare, err := initdb.find()
	if err != nil {
		return nil, err
	}
	s, err := l.newSQL(Postgres)
	if err != nil {
		return nil, err
	}
	// SIGTERM would wait for clients to leave, and SIGKILL would leak shared memory.
	s.unprivileged, s.stop, s.kill = true, os.Interrupt, syscall.SIGQUIT
	if err := launch.HandOver(s.Dir); err != nil {
		return nil, err
	}
	if err := s.prepare(ctx, prepare, "-D", s.Dir, "-U", "duan", "-A", "trust", "-E", "UTF8", "--no-locale", "--no-sync"); err != nil {
		return nil, err
	}
	s.argv = []string{filepath.Join(filepath.Dir(prepare), "postgres"), "-D", s.Dir, "-h", "127.0.0.1", "-p", portOf(s.Address), "-k", "", "-N", "300"}
	return s, s.Start(ctx)
}

// MariaDB starts MariaDB.
func (l *Lab) MariaDB(ctx context.Context) (*SQL, error) {
	return l.startMySQL(ctx, MariaDB, mariadbd, mariadbInstall, []string{"--auth-root-authentication-method=normal", "--skip-test-db"})
}

// MySQL starts Oracle's MySQL.
func (l *Lab) MySQL(ctx context.Context) (*SQL, error) {
	return l.startMySQL(ctx, MySQL, mysqld, mysqld, []string{"--initialize-insecure"}, "--mysqlx=OFF")
}

func (l *Lab) startMySQL(ctx context.Context, engine Engine, server, installer program, toInstall []string, toServe ...string) (*SQL, error) {
	serve, err := server.find()
	if err != nil {
		return nil, err
	}
	install, err := installer.find()
	if err != nil {
		return nil, err
	}
	s, err := l.newSQL(engine)
	if err != nil {
		return nil, err
	}
	command := func(path string, more ...string) []string {
		argv := append([]string{path, "--no-defaults", "--datadir=" + s.Dir}, more...)
		if os.Geteuid() == 0 {
			argv = append(argv, "--user=root")
		}
		return argv
	}
	if err := s.prepare(ctx, command(install, toInstall...)...); err != nil {
		return nil, err
	}
	s.argv = command(serve, append(toServe, "--socket=s", "--bind-address=127.0.0.1", "--port="+portOf(s.Address), "--max-connections=300")...)
	return s, s.Start(ctx)
}

func (l *Lab) newSQL(engine Engine) (*SQL, error) {
	p, err := l.newProcess(string(engine))
	if err != nil {
		return nil, err
	}
	s := &SQL{p, engine}
	s.ready = func(ctx context.Context) error { return s.Exec(ctx, "", "SELECT 1") }
	return s, nil
}

func (s *SQL) url(database string) string {
	if s.engine == Postgres {
		return "postgres://duan@" + s.Address + "/" + database + "?sslmode=disable"
	}
	return "mysql://root@" + s.Address + "/" + database
}

func (s *SQL) open(database string) (*sql.DB, error) {
	if s.engine == Postgres {
		if database == "" {
			database = "postgres"
		}
		return sql.Open("pgx", s.url(database))
	}
	config := mysql.NewConfig()
	config.User, config.Addr, config.Net, config.DBName, config.Logger = "root", s.Address, "tcp", database, &mysql.NopLogger{}
	connector, err := mysql.NewConnector(config)
	if err != nil {
		return nil, err
	}
	return sql.OpenDB(connector), nil
}

// Exec runs a statement in a database, or outside any if that is empty.
func (s *SQL) Exec(ctx context.Context, database, statement string) error {
	db, err := s.open(database)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, statement)
	return err
}

// NewStore implements Server.
func (s *SQL) NewStore(ctx context.Context) (string, error) {
	name := newDatabaseName()
	return s.url(name), s.Exec(ctx, "", "CREATE DATABASE "+name)
}

// Size implements Server.
func (s *SQL) Size(ctx context.Context, store string) (size int64, err error) {
	query := "SELECT pg_database_size(current_database())"
	if s.engine != Postgres {
		query = "SELECT SUM(data_length + index_length) FROM information_schema.tables WHERE table_schema = DATABASE()"
		if err := s.Exec(ctx, Database(store), "ANALYZE TABLE duan_links, duan_tags, duan_claims, duan_counts, duan_totals, duan_records"); err != nil {
			return 0, err
		}
	}
	db, err := s.open(Database(store))
	if err != nil {
		return 0, err
	}
	defer db.Close()
	if s.engine == MySQL {
		// It would answer from a cache that is a day old.
		db.SetMaxOpenConns(1)
		if _, err := db.ExecContext(ctx, "SET information_schema_stats_expiry = 0"); err != nil {
			return 0, err
		}
	}
	err = db.QueryRowContext(ctx, query).Scan(&size)
	return size, err
}
