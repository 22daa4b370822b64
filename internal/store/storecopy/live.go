package storecopy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"duan/internal/store"
)

const (
	// Writes are paused once catching up has taken less than quickCatchUp. If the rest then
	// takes longer than longestPause, they go on, and the move tries again. So all
	// its pauses together are under 10 seconds.
	quickCatchUp = time.Second
	longestPause = 3 * time.Second
	maxPauses    = 3
	maxCatchUps  = 100
	// finishTime is how long a move goes on trying to mark its target as whole.
	finishTime = time.Minute
)

// movedRecord is the system record that a store gets when its service has left it.
const movedRecord = "moved"

type moved struct {
	// To has no password.
	To string    `json:"to"`
	At time.Time `json:"at"`
}

// CheckNotMoved returns an error, which says where to, if a store's service has left it.
func CheckNotMoved(ctx context.Context, s store.Records) error {
	m, err := store.LoadOrZero[moved](ctx, s, store.KindSystem, movedRecord)
	if err != nil || m.To == "" {
		return err
	}
	return fmt.Errorf("this store is out of date: the service moved to %s on %s; give that store, with its user and "+
		"password, as --store", m.To, m.At.Format("2006-01-02 15:04 MST"))
}

// Move is where a store is to move, and who hears of it.
type Move struct {
	To store.Store
	// Place is what the old store will say of the new one. It must hold no password.
	Place  string
	Report Report
	// Ready is called last before writes are paused, and can stop the move.
	Ready func(context.Context) error
	// Switched is called once the target is the store, before any write goes on.
	Switched func()
}

// ErrUnmarked means that a store has moved, but that the target still counts as unfinished.
var ErrUnmarked = errors.New("the service has moved, but the new store could not be marked as whole")

// Move copies the store while it is in use, and switches to the copy. It returns how long
// writes were paused. After any error but ErrUnmarked the store is as it was, and the caller
// still owns the target. Only one may run at a time.
func (m *Movable) Move(ctx context.Context, move Move) (pause time.Duration, err error) {
	m.stopMerging()
	defer m.merging.Unlock()
	paused := false
	changed := &changes{settle: func() {
		if !paused {
			m.writing.Lock()
			m.writing.Unlock() //nolint:staticcheck // Taking the lock is the wait.
		}
	}}
	m.changes.Store(changed)
	defer m.changes.Store(nil)
	c := newCopier(m.source, move.To, changed, move.Report)
	if err := c.begin(ctx); err != nil {
		return 0, err
	}
	if err := c.copyAndVerify(ctx); err != nil {
		return 0, err
	}
	for pauses := 1; ; pauses++ {
		if err := c.closeIn(ctx); err != nil {
			return 0, err
		}
		if err := move.Ready(ctx); err != nil {
			return 0, err
		}
		began := time.Now()
		m.writing.Lock()
		paused = true
		err := m.switchTo(ctx, c, move)
		paused = false
		m.writing.Unlock()
		pause = time.Since(began)
		if err == nil {
			return pause, c.finishSurely(ctx)
		}
		if !errors.Is(err, errPauseTooLong) || pauses == maxPauses {
			return 0, err
		}
	}
}

// closeIn catches up until that is quick. A slow target may never be, so each round asks less of it.
func (c *copier) closeIn(ctx context.Context) error {
	for round := range maxCatchUps {
		enough := min(quickCatchUp+time.Duration(round)*quickCatchUp/4, longestPause)
		began := time.Now()
		if err := c.catchUp(ctx); err != nil || time.Since(began) < enough {
			return err
		}
	}
	return errOutpaced
}

var errPauseTooLong = errors.New("the target was too slow at the switch, so the service stays where it was")

// switchTo runs while writes are paused. The move takes effect with the record that it writes.
func (m *Movable) switchTo(ctx context.Context, c *copier, move Move) error {
	limited, cancel := context.WithTimeoutCause(ctx, longestPause, errPauseTooLong)
	defer cancel()
	if err := c.catchUp(limited); err != nil || limited.Err() != nil {
		return cmp.Or(context.Cause(limited), err)
	}
	record, err := store.Encode(store.KindSystem, movedRecord, moved{To: move.Place, At: time.Now().UTC()})
	if err != nil {
		return err
	}
	ctx = context.WithoutCancel(ctx)
	if err := m.source.PutRecord(ctx, record); err != nil {
		// It may have been written all the same.
		if _, absent := m.source.GetRecord(ctx, record.Kind, record.Name); absent != nil {
			return err
		}
	}
	m.target.Store(&move.To)
	move.Switched()
	return nil
}

func (c *copier) finishSurely(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), finishTime)
	defer cancel()
	for {
		err := c.finish(ctx)
		if err == nil {
			return nil
		}
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
			return fmt.Errorf("%w: %w", ErrUnmarked, err)
		}
	}
}

// MarkWhole finishes a move that ended in ErrUnmarked. It does nothing before a move.
func (m *Movable) MarkWhole(ctx context.Context) error {
	if m.Exclusive() {
		return nil
	}
	return m.DeleteRecords(ctx, store.KindSystem, progressRecord)
}

// FinishMove marks the store at a place as whole, if from has moved there and the server died
// before it could do so. It reports whether that was the case. It copies nothing, since the
// target had everything at the switch, and may have taken writes since.
func FinishMove(ctx context.Context, from, to store.Records, place string) (finished bool, _ error) {
	m, err := store.LoadOrZero[moved](ctx, from, store.KindSystem, movedRecord)
	if err != nil || m.To == "" || m.To != place {
		return false, err
	}
	unfinished, err := store.LoadOrZero[progress](ctx, to, store.KindSystem, progressRecord)
	if err != nil {
		return false, err
	}
	source, err := sourceHash(ctx, from)
	if err != nil || !bytes.Equal(unfinished.Source, source) {
		return false, err
	}
	err = to.DeleteRecords(ctx, store.KindSystem, progressRecord)
	return err == nil, err
}
