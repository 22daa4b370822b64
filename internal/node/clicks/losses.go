package clicks

import (
	"maps"
	"slices"
	"sync"
	"time"

	"duan/internal/store"
	"duan/internal/store/click"
	"duan/internal/store/tally"
)

// lossCounts is how many clicks were lost in each quarter of an hour.
type lossCounts map[store.Quarter]int64

// counts returns the losses as the store keeps them, in order.
func (l lossCounts) counts() []store.Count {
	var counts []store.Count
	for _, quarter := range slices.Sorted(maps.Keys(l)) {
		count := store.Count{Subject: store.LostClicks, Quarter: quarter}
		count.Total = tally.Total{Clicks: l[quarter]}
		counts = append(counts, count)
	}
	return counts
}

// losses gathers the losses that have yet to be written down. They reach the store as
// clicks do, so that they survive a restart and are counted once.
type losses struct {
	mu      sync.Mutex
	waiting lossCounts
}

func (l *losses) add(at time.Time, clicks int64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.waiting == nil {
		l.waiting = make(lossCounts)
	}
	l.waiting[store.QuarterOf(at)] += clicks
}

// save passes the waiting losses, as a frame, to write, and forgets them if that takes it.
func (l *losses) save(write func(*frame) bool) {
	l.mu.Lock()
	waiting := l.waiting
	l.waiting = nil
	l.mu.Unlock()
	if len(waiting) == 0 {
		return
	}
	var f frame
	f.reset()
	for quarter, clicks := range waiting {
		f.data = click.Append(f.data, &click.Click{Kind: click.Loss, Second: quarter.Second(), Lost: clicks})
	}
	if write(&f) {
		return
	}
	for quarter, clicks := range waiting {
		l.add(quarter.Time(), clicks)
	}
}
