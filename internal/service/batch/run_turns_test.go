package batch

import (
	"sync/atomic"
	"testing"
	"testing/synctest"
)

func TestOneUsersPagesHoldUpNobodyElses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := newRunTurns()
		finish := make(chan struct{})
		var started [3]atomic.Int64
		send := func(l lane) {
			done, err := turns.take(t.Context(), l)
			if err == nil {
				started[l.user].Add(1)
				<-finish
				done()
			}
		}
		for range 30 {
			go send(lane{user: 1})
		}
		synctest.Wait()
		go send(lane{user: 2, erasing: true})
		synctest.Wait()
		if started[1].Load() != 1 || started[2].Load() != 1 {
			t.Errorf("%d edits and %d erasures have started, want one of each", started[1].Load(), started[2].Load())
		}
		close(finish)
		synctest.Wait()
		if started[1].Load() != 30 || len(turns.busy) > 0 {
			t.Errorf("%d edits have run, and %d lanes are busy", started[1].Load(), len(turns.busy))
		}
	})
}
