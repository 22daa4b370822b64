package clicks

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"duan/internal/link"
	"duan/internal/node/visitor"
	"duan/internal/store"
	"duan/internal/store/tally"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func rowOf(i int) *store.Row {
	return &store.Row{ID: store.ID(fmt.Sprint("\x02link", i)), Link: link.Link{Owner: 1, Channel: "mail"}}
}

func personFrom(source string) *visitor.Visitor {
	return &visitor.Visitor{Values: tally.Values{source, "NZ", "mobile", "Safari", "iOS"}}
}

// fault is how a ledger fails.
type fault string

const (
	healthy      fault = ""
	refusing     fault = "refusing"
	hanging      fault = "hanging"
	losingAnswer fault = "losing its answers"
)

// ledger is a store that only counts links' visits, and can be made to fail.
type ledger struct {
	Store
	mu    sync.Mutex
	fault fault
	marks map[string]int64
	total int64
	lost  int64
	plans map[string]store.Record
	// takes, if set, says whether there is time for one more shipment.
	takes func() bool
}

func newLedger() *ledger {
	return &ledger{marks: make(map[string]int64), plans: make(map[string]store.Record)}
}

func (l *ledger) GetRecord(_ context.Context, _ store.Kind, name string) (store.Record, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if mark, known := l.marks[name]; known {
		return store.Encode(store.KindSender, name, mark)
	}
	if record, known := l.plans[name]; known {
		return record, nil
	}
	return store.Record{}, store.ErrNotFound
}

func (l *ledger) PutRecord(_ context.Context, record store.Record) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.plans[record.Name].Version != record.Version {
		return store.ErrConflict
	}
	record.Version++
	l.plans[record.Name] = record
	return nil
}

func (l *ledger) AddCounts(ctx context.Context, s store.Shipment) error {
	l.mu.Lock()
	fault := l.fault
	if l.takes != nil && !l.takes() {
		fault = refusing
	}
	if (fault == healthy || fault == losingAnswer) && s.Number > l.marks[s.Sender] {
		l.marks[s.Sender] = s.Number
		for _, c := range s.Counts {
			if _, isLink := c.Subject.Link(); isLink {
				l.total += c.Clicks + c.Bots
			} else if c.Subject == store.LostClicks {
				l.lost += c.Clicks
			}
		}
	}
	l.mu.Unlock()
	if fault == hanging {
		<-ctx.Done()
	}
	if fault != healthy {
		return errors.New("the store is " + string(fault))
	}
	return nil
}

func (l *ledger) set(f fault) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.fault = f
}

func (l *ledger) visits() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.total
}

// rig is a running Recorder. Its log may be read once it is closed.
type rig struct {
	*Recorder
	ledger *ledger
	log    *bytes.Buffer
}

func startRig(t *testing.T, folder string, size int64, l *ledger) rig {
	t.Helper()
	log := new(bytes.Buffer)
	r, err := Start(Config{Folder: folder, JournalSize: size, Counts: l, Log: slog.New(slog.NewTextHandler(log, nil)), Now: time.Now})
	must(t, err)
	t.Cleanup(r.stop)
	return rig{r, l, log}
}

// pass lets time go by in a synctest bubble.
func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func (r rig) visit(perSecond, seconds int) {
	for range seconds {
		for i := range perSecond {
			r.Record(rowOf(i%700), personFrom("t.co"))
		}
		pass(time.Second)
	}
}

func (r rig) wantStored(t *testing.T, want int64) {
	t.Helper()
	if got := r.ledger.visits(); got != want {
		t.Errorf("the store has %d visits, want %d", got, want)
	}
}

func TestAClickReachesTheStoreWithinTwoTicks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, t.TempDir(), 1<<30, newLedger())
		r.visit(11_600, 3)
		pass(tick)
		r.wantStored(t, 3*11_600)
		must(t, r.Close(t.Context()))
	})
}

func TestABusyNodeStillShipsEveryHalfMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, t.TempDir(), 1<<30, newLedger())
		for range busyPause/tick + 5 {
			r.Recorded.Add(2 * busyRate)
			r.visit(1, 1)
		}
		if got := r.ledger.visits(); got < int64(busyPause/tick) {
			t.Errorf("the store has only %d visits", got)
		}
		must(t, r.Close(t.Context()))
	})
}

func TestClicksWaitOnDiskThroughAMinuteWithoutTheStore(t *testing.T) {
	for _, f := range []fault{refusing, hanging, losingAnswer} {
		t.Run(string(f), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startRig(t, t.TempDir(), 1<<30, newLedger())
				r.ledger.set(f)
				r.visit(2000, 60)
				// The two buffers change places at each tick, and the lock guards only this one.
				held := 0
				for range 2 {
					r.mu.Lock()
					held += cap(r.buffer.data)
					r.mu.Unlock()
					pass(tick)
				}
				if int64(held) > r.Backlog()/10 {
					t.Errorf("%d bytes are in memory, and %d on disk", held, r.Backlog())
				}
				r.ledger.set(healthy)
				pass(shipmentTimeout + 2*maxPause)
				r.wantStored(t, 120_000)
				must(t, r.Close(t.Context()))
				if !strings.Contains(r.log.String(), "the store is "+string(f)) {
					t.Errorf("the outage is not in the log:\n%s", r.log)
				}
			})
		})
	}
}

func TestWhatNeitherJournalNorStoreCanTakeIsLoggedAndStoredAsLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const size = 64 << 10
		r := startRig(t, t.TempDir(), size, newLedger())
		r.shipper.overflow.limit = size
		r.ledger.set(refusing)
		r.visit(200, 30)
		lost := r.Lost.Load()
		if lost == 0 || r.Backlog() > 3*size {
			t.Errorf("%d clicks are lost, and the journal has %d bytes", lost, r.Backlog())
		}
		r.ledger.set(healthy)
		pass(2 * maxPause)
		r.visit(200, 1)
		must(t, r.Close(t.Context()))
		r.wantStored(t, 31*200-lost)
		var logged int64
		for _, text := range strings.Split(r.log.String(), " lost=")[1:] {
			var n int64
			_, err := fmt.Sscan(text, &n)
			must(t, err)
			logged += n
		}
		if logged != lost || r.ledger.lost != lost {
			t.Errorf("of %d lost clicks, the log accounts for %d and the store for %d", lost, logged, r.ledger.lost)
		}
	})
}

func TestACleanStopShipsWhatTheJournalHasNoRoomFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, t.TempDir(), 1000, newLedger())
		for range 100 {
			r.Record(rowOf(1), personFrom("t.co"))
		}
		must(t, r.Close(t.Context()))
		r.wantStored(t, 100)
	})
}

func TestClicksGoStraightToTheStoreWhileTheJournalCannotTakeThem(t *testing.T) {
	for name, spoil := range map[string]func(r rig){
		"its folder is gone": func(r rig) { must(t, os.RemoveAll(r.Folder)) },
		"it is full":         func(r rig) { r.shipper.journal.limit = 100 },
		"its disk is low":    func(r rig) { r.shipper.journal.reserve = 1 << 62 },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := startRig(t, t.TempDir(), 1<<20, newLedger())
				spoil(r)
				r.visit(10, 5)
				pass(tick)
				r.wantStored(t, 50)
				must(t, r.Close(t.Context()))
				if !strings.Contains(r.log.String(), "wait in memory") {
					t.Errorf("the log says nothing:\n%s", r.log)
				}
			})
		})
	}
}

func TestClicksInMemoryMoveToTheJournalOnceItHasRoom(t *testing.T) {
	for _, f := range []fault{losingAnswer, hanging} {
		synctest.Test(t, func(t *testing.T) {
			r := startRig(t, t.TempDir(), 1<<20, newLedger())
			r.ledger.set(f)
			must(t, os.Rename(r.Folder, r.Folder+".away"))
			r.visit(1000, 5)
			must(t, os.Rename(r.Folder+".away", r.Folder))
			pass(tick)
			if r.inMemory() > 0 {
				t.Errorf("while the store is %s, %d bytes are still only in memory", f, r.inMemory())
			}
			r.ledger.set(healthy)
			must(t, r.Close(t.Context()))
			r.wantStored(t, 5000)
		})
	}
}

func TestALossOutlastsARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, t.TempDir(), 1000, newLedger())
		r.ledger.set(refusing)
		r.visit(100, 3)
		if r.Close(t.Context()) == nil {
			t.Error("the stop reported nothing")
		}
		r.ledger.set(healthy)
		r = startRig(t, r.Folder, 1000, r.ledger)
		must(t, r.Close(t.Context()))
		if r.ledger.lost != 300 {
			t.Errorf("the store knows of %d lost clicks, want 300", r.ledger.lost)
		}
	})
}

func TestAStopWithoutTheStoreLeavesClicksForTheNextStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := startRig(t, t.TempDir(), 1<<20, newLedger())
		r.ledger.set(losingAnswer)
		r.visit(1000, 3)
		r.Record(rowOf(1), personFrom("t.co"))
		if r.Close(t.Context()) == nil {
			t.Error("the stop reported nothing")
		}
		r.ledger.set(healthy)
		r = startRig(t, r.Folder, 1<<20, r.ledger)
		must(t, r.Close(t.Context()))
		r.wantStored(t, 3001)
	})
}
