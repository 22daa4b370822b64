package codes

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"
)

func TestNoCreateWaitsForALease(t *testing.T) {
	for _, pool := range []int{0, 150} {
		synctest.Test(t, func(t *testing.T) {
			o := plain(KindCounter)
			o.SegmentSize, o.PoolSize = 100, pool
			n := startWith(t, o, Parts{Leaser: &distantLeaser{delay: 5 * time.Second}})
			n.wantNext("0")
			for want := uint64(1); want < 1000; want++ {
				time.Sleep(time.Second)
				asked := time.Now()
				if got := numberOf(n.code(Want{})); got != want || time.Since(asked) > 0 {
					t.Fatalf("with a pool of %d, got %d after %v, want %d at once", pool, got, time.Since(asked), want)
				}
			}
		})
	}
}

func TestPoolThatNeverCatchesUpFailsNoCreate(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := plain(KindCounter)
		o.SegmentSize, o.PoolSize = 1, 3000
		n := startWith(t, o, Parts{Leaser: &distantLeaser{delay: 30 * time.Millisecond}})
		wantDistinct(t, n.take(1000))
	})
}

func TestPoolOutlastsAnOutageAndThenReportsIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o, leaser := plain(KindCounter), &distantLeaser{delay: time.Millisecond}
		o.SegmentSize, o.PoolSize = 1, 3
		n := startWith(t, o, Parts{Leaser: leaser})
		time.Sleep(time.Second)
		leaser.setAway(true)
		n.wantNext("0", "1", "2")
		if code, err := n.Next(t.Context(), Want{}); !errors.Is(err, errAway) {
			t.Errorf("an empty pool gave %q, %v; want the store's error", code, err)
		}
		leaser.setAway(false)
		n.wantNext("3", "4")
	})
}
