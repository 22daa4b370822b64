package sqlstore

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"duan/internal/lib/fault"
	"duan/internal/store"
	"duan/internal/testlab/cluster"
)

func tellPermanentErrors(s site) {
	opened := s.open(s.address)
	tagged := sampleRow("tagged")
	tagged.Tags = []string{"sale"}
	s.exec("ALTER TABLE duan_tags RENAME TO away")
	if _, err := opened.Insert(s.Context(), []*store.Row{tagged}); !fault.Is(err, fault.Unavailable) {
		s.Errorf("a table that is away gave %v", err)
	}
	s.exec("CREATE TABLE duan_tags (label VARCHAR(20))")
	if _, err := opened.Insert(s.Context(), []*store.Row{tagged}); !fault.Is(err, fault.Internal) {
		s.Errorf("a table with other columns gave %v", err)
	}
	row := s.wantRoundTrip(opened, "plain")
	s.exec("UPDATE duan_links SET options = '{'")
	if _, err := opened.Get(s.Context(), row.ID); !fault.Is(err, fault.Internal) {
		s.Errorf("a damaged row gave %v", err)
	}
}

func refuseAnotherProgramsTable(s site) {
	s.exec("CREATE TABLE tags (id INTEGER, label VARCHAR(20))")
	s.wantRefused(s.address, `"tags" is another program's`)
	// These would fail if duan had left tables of its own.
	s.exec("CREATE TABLE links (id INTEGER)", "CREATE TABLE duan_format (id INTEGER)")
}

// Format 1's binary made such a store on MySQL. The statements are the manual's.
func upgradeAfterAnotherProgramsTable(s site) {
	s.exec("CREATE TABLE tags (id INTEGER, label VARCHAR(20))")
	e, err := s.engine(s.address)
	check(s.T, err)
	check(s.T, e.migrate(s.Context(), 1))
	s.exec(addOldRecord)
	s.wantRefused(s.address, `"tags" is another program's`)
	s.exec("RENAME TABLE tags TO theirs", "DELETE FROM duan_format")
	wantOldRecord(s.T, s.open(s.address), nil)
	s.exec("RENAME TABLE theirs TO tags")
	s.wantRoundTrip(s.open(s.address), "upgraded")
}

func refuseALostTable(s site) {
	s.open(s.address)
	s.exec("DROP TABLE duan_claims")
	s.wantRefused(s.address, "duan_claims cannot be read")
}

func nameAnUnsafeSetting(s site) {
	want := func(setting string) {
		s.Helper()
		found, err := s.open(s.address).UnsafeSettings(s.Context())
		if got := strings.Join(found, ""); err != nil || !strings.Contains(got, setting) || (got == "") != (setting == "") {
			s.Errorf("the unsafe settings are %q, %v; want %q", found, err, setting)
		}
	}
	want("")
	defer s.set("fsync", "innodb_flush_log_at_trx_commit", "1")
	s.set("fsync", "innodb_flush_log_at_trx_commit", "0")
	want(" = ")
}

func commitDurably(s site) {
	for inherited, want := range map[string]string{"off": "on", "remote_apply": "remote_apply"} {
		s.exec("ALTER DATABASE " + cluster.Database(s.address) + " SET synchronous_commit = " + inherited)
		check(s.T, s.open(s.address).transact(s.Context(), func(tx querier) error {
			got, err := texts(s.Context(), tx, "SHOW synchronous_commit")
			if err == nil && got[0] != want {
				err = fmt.Errorf("with a default of %s, synchronous_commit is %s", inherited, got[0])
			}
			return err
		}))
	}
}

func refuseABadEncoding(s site) {
	database := cluster.Database(s.address)
	encodedAs := func(encoding string) string {
		name := database + "_" + strings.ToLower(encoding)
		s.exec("CREATE DATABASE " + name + " ENCODING '" + encoding + "' TEMPLATE template0")
		return strings.Replace(s.address, database, name, 1)
	}
	s.wantRefused(encodedAs("EUC_CN"), "encoding is EUC_CN", "UTF8")
	s.wantRefused(s.address+"&client_encoding=GBK", "client_encoding is GBK")
	s.wantRoundTrip(s.open(encodedAs("LATIN1")), "latin")
	s.wantRoundTrip(s.open(encodedAs("SQL_ASCII")), "ascii")
}

// Only macOS acts on the pragma, but SQLite reports it everywhere.
func TestSQLiteAsksForAFullFlushOfEachCommit(t *testing.T) {
	opened, err := OpenSQLite(t.Context(), t.TempDir()+"/duan.db")
	check(t, err)
	defer opened.Close()
	check(t, opened.transact(t.Context(), func(tx querier) error {
		got, err := texts(t.Context(), tx, "PRAGMA fullfsync")
		if err == nil && got[0] != "1" {
			err = errors.New("fullfsync is off")
		}
		return err
	}))
}
