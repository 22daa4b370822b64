package sqlstore

import (
	"database/sql"
	"errors"
	"fmt"
	"sync/atomic"
	"testing"

	"duan/internal/store"
	"duan/internal/store/storetest"
	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// database is an empty database on a server, and a pool of connections to it.
type database struct {
	*engine
	t  *testing.T
	db *sql.DB
}

// CheckMigrations is run by TestSQLServers, whose servers it shares.
func CheckMigrations(t *testing.T, name cluster.Engine, server cluster.Server) {
	run := func(title string, test func(database)) {
		t.Run(title, func(t *testing.T) {
			newEngine := mysqlEngine
			if name == cluster.Postgres {
				newEngine = postgresEngine
			}
			e, err := newEngine(clustertest.NewStore(t, server))
			check(t, err)
			db := e.pool(4)
			defer db.Close()
			test(database{e, t, db})
		})
	}
	run("FenceFormatOneOffWhenSeveralNodesStartAtOnce", fenceFormatOneOff)
	run("GoOnAfterAKillAtAnyStatement", goOnAfterAKill)
	run("WaitOutATransactionThatHoldsATable", waitOutATransaction)
	run("LeaveANewerFormatAsItIs", leaveANewerFormat)
	run("AreNotRunOnAStoreThatIsOnlyRead", areNotRunOnAStoreThatIsOnlyRead)
	run("LeaveAnotherProgramsTableItsName", leaveAnotherProgramsTable)
}

func (d database) exec(statement string) error {
	_, err := d.db.ExecContext(d.t.Context(), statement)
	return err
}

const addOldRecord = "INSERT INTO records (kind, name, version, body) VALUES ('system', 'old', 1, '7')"

func (d database) makeFormatOne() {
	check(d.t, d.migrate(d.t.Context(), 1))
	check(d.t, d.exec(addOldRecord))
}

func wantOldRecord(t *testing.T, s store.Store, err error) {
	t.Helper()
	check(t, err)
	defer s.Close()
	record, err := s.GetRecord(t.Context(), store.KindSystem, "old")
	if err != nil || string(record.Body) != "7" {
		t.Errorf("the record of format 1 is %q, %v", record.Body, err)
	}
}

func wantFormat(t *testing.T, db *sql.DB, want int) {
	t.Helper()
	got, err := storedFormat(t.Context(), db)
	if err != nil || got != want {
		t.Errorf("the format is %d, %v; want %d", got, err, want)
	}
}

func fenceFormatOneOff(d database) {
	d.makeFormatOne()
	storetest.OpenAtOnce(d.t, func() (store.Store, error) { return d.open(d.t.Context()) })
	for _, table := range []string{"links", "tags", "claims", "counts", "totals", "records", "counts_lock"} {
		if d.exec("SELECT 1 FROM "+table) == nil {
			d.t.Errorf("%s can still be read", table)
		}
	}
	wantFormat(d.t, d.db, store.Format)
	s, err := d.open(d.t.Context())
	wantOldRecord(d.t, s, err)
}

// Each round is a node that gets one statement further than the last, and is killed.
func goOnAfterAKill(d database) {
	ctx := d.t.Context()
	check(d.t, d.exec(createFormatTable))
	for format := 1; format <= store.Format; format++ {
		steps, err := d.migrator.steps(format)
		check(d.t, err)
		for reached := range steps {
			conn, err := d.db.Conn(ctx)
			check(d.t, err)
			for _, statement := range d.migrator.begin {
				check(d.t, step{statement: statement}.run(ctx, conn))
			}
			for _, step := range steps[:reached] {
				check(d.t, step.run(ctx, conn))
			}
			discard(conn)
		}
		check(d.t, d.migrate(ctx, format))
		if format == 1 {
			check(d.t, d.exec(addOldRecord))
		}
	}
	s, err := d.open(ctx)
	wantOldRecord(d.t, s, err)
}

func waitOutATransaction(d database) {
	ctx := d.t.Context()
	d.makeFormatOne()
	long, err := d.db.BeginTx(ctx, nil)
	check(d.t, err)
	_, err = long.ExecContext(ctx, "SELECT 1 FROM totals")
	check(d.t, err)

	// The transaction ends only once the migration has had to give way.
	var gaveWay atomic.Bool
	blocked := d.migrator.blocked
	d.migrator.blocked = func(err error) bool {
		if blocked(err) && !gaveWay.Swap(true) {
			check(d.t, d.exec("SELECT 1 FROM links"))
			check(d.t, long.Commit())
		}
		return blocked(err)
	}
	s, err := d.open(ctx)
	wantOldRecord(d.t, s, err)
	if !gaveWay.Load() {
		d.t.Error("the migration did not wait for the transaction")
	}
}

func leaveANewerFormat(d database) {
	d.makeFormatOne()
	check(d.t, d.migrate(d.t.Context(), store.Format))
	check(d.t, d.exec(fmt.Sprintf("INSERT INTO duan_format (version_id, is_applied) VALUES (%d, TRUE)", store.Format+1)))
	if _, err := d.open(d.t.Context()); !errors.Is(err, store.ErrTooNew) {
		d.t.Errorf("opening it gave %v, want ErrTooNew", err)
	}
	wantFormat(d.t, d.db, store.Format+1)
	if _, err := d.read(d.t.Context()); !errors.Is(err, store.ErrTooNew) {
		d.t.Errorf("reading it whole gave %v, want ErrTooNew", err)
	}
}

func areNotRunOnAStoreThatIsOnlyRead(d database) {
	ctx := d.t.Context()
	if _, err := d.read(ctx); !errors.Is(err, store.ErrNoStore) {
		d.t.Errorf("reading an empty database gave %v, want ErrNoStore", err)
	}
	d.makeFormatOne()
	s, err := d.read(ctx)
	check(d.t, err)
	if err := s.DeleteRecords(ctx, store.KindSystem, "old"); !errors.Is(err, errReadOnly) {
		d.t.Errorf("a write gave %v", err)
	}
	wantOldRecord(d.t, s, nil)
	wantFormat(d.t, d.db, 1)
}

func leaveAnotherProgramsTable(d database) {
	check(d.t, d.exec("CREATE TABLE tags (label VARCHAR(20))"))
	if _, err := d.open(d.t.Context()); err == nil {
		d.t.Error("the store was opened")
	}
	check(d.t, d.exec("SELECT label FROM tags"))
}

func TestEveryEngineHasAMigrationForEveryFormat(t *testing.T) {
	for _, m := range []migrator{sqliteMigrator, postgresMigrator, mysqlMigrator} {
		for format := 1; format <= store.Format; format++ {
			_, err := m.steps(format)
			check(t, err)
		}
	}
}
