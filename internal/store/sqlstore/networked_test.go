package sqlstore_test

import (
	"testing"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
	"duan/internal/store/storetest"
	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

func TestSQLServers(t *testing.T) {
	for _, engine := range []cluster.Engine{cluster.Postgres, cluster.MariaDB, cluster.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			server, open := clustertest.Start(t, engine).(*cluster.SQL), sqlstore.OpenMySQL
			if engine == cluster.Postgres {
				open = sqlstore.OpenPostgres
			}
			mustOpen := func(t *testing.T, address string) store.Store {
				s, err := open(t.Context(), address)
				must(t, err)
				t.Cleanup(func() { must(t, s.Close()) })
				return s
			}

			t.Run("KeepsTheContract", func(t *testing.T) {
				storetest.Run(t, func(t *testing.T) store.Store { return mustOpen(t, clustertest.NewStore(t, server)) })
			})
			t.Run("IsSetUpBySeveralNodesAtOnce", func(t *testing.T) {
				address := clustertest.NewStore(t, server)
				storetest.OpenAtOnce(t, func() (store.Store, error) { return open(t.Context(), address) })
			})
			t.Run("Migrations", func(t *testing.T) { sqlstore.CheckMigrations(t, engine, server) })
			t.Run("Connections", func(t *testing.T) { sqlstore.CheckConnections(t, engine, server) })
		})
	}
}
