package clicks

import (
	"context"
	"log/slog"
	"testing"
	"time"

	"duan/internal/store"
)

func TestDroppingLostLinksCountsNoOtherClickTwice(t *testing.T) {
	const links = 4 * shipmentSize
	folder, l := t.TempDir(), newLedger()
	// The backup has the first shipment of a segment that is still in the journal.
	l.takes = func() bool { return l.total == 0 }
	before := startRig(t, folder, 1<<30, l)
	before.stop()
	before.workers.Wait()
	rows := make(map[store.ID]*store.Row)
	for i := 1000; i < 1000+links; i++ {
		before.Record(rowOf(i), personFrom("t.co"))
		rows[rowOf(i).ID] = rowOf(i)
	}
	if before.Close(t.Context()) == nil || l.visits() != shipmentSize {
		t.Fatalf("%d visits were shipped before the backup", l.visits())
	}

	restoredAt := time.Now().Add(time.Minute)
	delete(rows, rowOf(1000).ID) // whose click is in the store already
	delete(rows, rowOf(1600).ID)
	rows[rowOf(1601).ID].Owner++
	rows[rowOf(1602).ID].CreatedAt = restoredAt.Add(time.Second)
	rows[rowOf(1603).ID].CreatedAt = restoredAt.Add(8 * time.Hour) // imported, and not lost
	l.takes = nil
	after, err := Start(Config{
		Folder: folder, JournalSize: 1 << 30, Counts: l, Log: slog.New(slog.DiscardHandler),
		Now: func() time.Time { return restoredAt.Add(time.Minute) },
		Links: &Links{
			GetMany: func(_ context.Context, ids []store.ID) ([]*store.Row, error) {
				return store.InOrder(ids, rows), nil
			},
			RestoredAt: func() time.Time { return restoredAt },
		},
	})
	must(t, err)
	must(t, after.Close(t.Context()))
	if got := l.visits(); got != links-3 {
		t.Errorf("the store has %d visits, want %d", got, links-3)
	}
}
