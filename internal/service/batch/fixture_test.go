package batch_test

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"

	"duan/internal/service/links/linkstest"
	"duan/internal/store"
)

var (
	admin         = linkstest.Admin
	must          = linkstest.Must
	errLostAnswer = errors.New("the connection broke after the commit")
)

// spyStore is a real store that counts lists, and can run something before the next update.
type spyStore struct {
	store.Store
	lists        atomic.Int64
	beforeUpdate func()
}

func (s *spyStore) List(ctx context.Context, q store.Query) ([]*store.Row, error) {
	s.lists.Add(1)
	return s.Store.List(ctx, q)
}

func (s *spyStore) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	if before := s.beforeUpdate; before != nil {
		s.beforeUpdate = nil
		before()
	}
	return s.Store.UpdateMany(ctx, revisions)
}

type fixture struct {
	*linkstest.World
	t   *testing.T
	spy *spyStore
}

func newFixture(t *testing.T) *fixture {
	spy := &spyStore{Store: linkstest.OpenStore(t)}
	return &fixture{World: linkstest.New(t, spy), t: t, spy: spy}
}

func newMutableFixture(t *testing.T) *fixture {
	f := newFixture(t)
	f.Links.Rules.Mutable = true
	return f
}
