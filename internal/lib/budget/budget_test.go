package budget

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestAnOwnerWaitsForTheirOwnShareAndHoldsUpNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := New(25, 10)
		reserve := func(owner Owner, bytes int64) (func(), bool) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			release, err := b.Reserve(ctx, owner, bytes)
			return release, err == nil
		}
		first, _ := reserve(1, 10)
		go reserve(1, 10)
		synctest.Wait()
		second, ok := reserve(2, 99)
		if !ok {
			t.Fatal("one owner's queue held up another")
		}
		if _, ok := reserve(1, 1); ok {
			t.Error("an owner got more than their share")
		}
		if _, ok := reserve(3, 6); ok {
			t.Error("the owners got more than the total")
		}
		first()
		second()
		if len(b.shares) > 0 {
			t.Errorf("%d shares are left", len(b.shares))
		}
		if _, ok := reserve(3, 10); !ok {
			t.Error("what was released is not free")
		}
	})
}
