package storetest

import (
	"errors"
	"testing"

	"duan/internal/store"
)

// OpenAtOnce checks that several nodes can set up one empty store together, and
// then see each other's writes. Each call of open connects to that store.
func OpenAtOnce(t *testing.T, open func() (store.Store, error)) {
	const nodes = 4
	rows := make([]*store.Row, nodes)
	fixture{T: t}.race(func(racer int) error {
		if racer >= nodes {
			return nil
		}
		s, err := open()
		if err != nil {
			return err
		}
		rows[racer] = indexedRow()
		_, err = s.Insert(t.Context(), rows[racer:racer+1])
		return errors.Join(err, s.Close())
	})
	s, err := open()
	last := fixture{T: t, store: s}
	last.must(err)
	defer s.Close()
	for _, r := range rows {
		last.wantRows("List", last.list(store.Query{Tag: r.Tags[0]}), r)
	}
}
