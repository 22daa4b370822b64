package jobs

import (
	"context"
	"testing"
	"testing/synctest"

	"duan/internal/link"
)

func TestAPoolTakesOneJobOfEachUserWithinItsMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		defer stop()
		p := newPool(10)
		enter := func(user link.Owner, bytes int64) (entered *bool) {
			entered = new(bool)
			go func() { *entered = p.enter(ctx, user, bytes, func() {}) == nil }()
			synctest.Wait()
			return entered
		}
		first, sameUser, large, small := enter(1, 4), enter(1, 1), enter(2, 7), enter(3, 2)
		if !*first || *sameUser || *large || !*small {
			t.Errorf("entered: first %t, same user %t, large %t, small %t", *first, *sameUser, *large, *small)
		}
		p.leave(1, 4)
		synctest.Wait()
		if !*sameUser || !*large {
			t.Errorf("then entered: same user %t, large %t", *sameUser, *large)
		}
	})
}
