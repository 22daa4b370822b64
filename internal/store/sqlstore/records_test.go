package sqlstore

import (
	"path/filepath"
	"testing"

	"duan/internal/store"
)

func TestLogsAreReadWithoutTheConnectionsOfRedirects(t *testing.T) {
	s, err := OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "duan.db"))
	check(t, err)
	defer s.Close()
	s.lookups = reworded{s.lookups, func(query string) string {
		t.Errorf("a connection for redirects ran %s", query)
		return query
	}}
	for _, kind := range []store.Kind{store.KindClick, store.KindAudit, store.KindReport} {
		_, err := s.ListRecords(t.Context(), store.RecordQuery{Kind: kind, Limit: 50})
		check(t, err)
		_, err = s.GetRecords(t.Context(), kind, []string{"a", "b"})
		check(t, err)
	}
}
