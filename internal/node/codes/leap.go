package codes

import (
	"math"
	"time"
)

const (
	// leapRate is more numbers than a stripe's counter uses in an average second.
	// A leap passes over that many for each second since the store's last
	// checkpoint. So it lands above every code that was lost, and above those of an
	// earlier restore of the same backup, wherever that was.
	leapRate = 250_000
	// abandonedAfter is how long a store that is in use can go without a checkpoint.
	abandonedAfter = 5 * CheckpointEvery
	day            = 24 * time.Hour
)

// finding is what a node can tell of its store's past.
type finding int

const (
	unbroken finding = iota
	// doubtful is a start that looks the same with and without a restore: one after
	// a crash, with a new data folder, or after other nodes have used the store.
	doubtful
	restored
)

// history is what a checkpoint finds.
type history struct {
	stored checkpoint
	// highest is above all that the store knows to have been leased.
	highest uint64
	memory  Memory
	// starting is set until the node's first checkpoint has been written.
	starting bool
	// leasedAgain is set if the store has given the node numbers that it had before.
	leasedAgain bool
	exclusive   bool
	now         time.Time
}

func (h history) wentBack() bool {
	return h.leasedAgain || h.stored.Serial < h.memory.Serial || h.highest < h.memory.Leased
}

func (h history) finding() finding {
	dealtWith := h.stored.RestoredAt.After(h.memory.At)
	newFolder := h.memory.Serial == 0
	abandoned := h.stored.Serial > 0 && !h.stored.Stopped && h.now.Sub(h.stored.At) > abandonedAfter
	switch {
	case h.stored.Marked, h.wentBack() && !dealtWith:
		return restored
	case !h.starting:
		return unbroken
	case newFolder && abandoned:
		// So looks a backup of a running service, on machines that are all new.
		return restored
	case h.memory.Stopped && h.memory.Serial == h.stored.Serial:
		return unbroken
	case h.exclusive && h.stored.Serial == 0:
		// The store is new, or has just been upgraded from format 1.
		return unbroken
	}
	return doubtful
}

// leaper says where a counter goes on from.
type leaper struct {
	options Options
	radix   int
}

// floor returns the lowest number that is safe to lease.
func (l leaper) floor(h history) uint64 {
	floor := h.stored.Floor
	if h.wentBack() {
		floor = max(floor, h.memory.Ceiling)
	}
	from := max(h.highest, h.stored.Floor, l.options.CodeStart)
	elapsed := h.now.Sub(h.stored.At)

	switch h.finding() {
	case restored:
		if elapsed < 0 {
			// The clock is wrong, so how long it has been can only be guessed.
			elapsed = day - elapsed
		}
		// The folder's ceiling alone would keep short codes short, but the folder may be
		// an old copy, and knows nothing of restores on other machines.
		return max(floor, h.memory.Ceiling, l.leap(from, elapsed))
	case doubtful:
		if target := l.leap(from, max(elapsed, 0)); l.goesUnnoticed(from, target) {
			return max(floor, target)
		}
	}
	return floor
}

func (l leaper) leap(from uint64, elapsed time.Duration) uint64 {
	distance := elapsed.Seconds() * leapRate * float64(l.options.OwnStripe().Step)
	return from + uint64(min(distance, maxNumber/4))
}

// room returns the first number above n whose code is longer than that of n.
func (l leaper) room(n uint64) float64 {
	digits := numerals{radix: l.radix, length: l.options.CodeLength}.digits(n)
	return math.Pow(float64(l.radix), float64(len(digits)))
}

// goesUnnoticed reports whether a leap leaves codes looking as they did, and half
// of their length unused. A length too short for a day's leap is never spent so.
func (l leaper) goesUnnoticed(from, target uint64) bool {
	if l.options.Codes != KindCounter || l.options.CodeOrder == Plain {
		return false
	}
	return float64(max(target, l.leap(0, day))) <= l.room(from)/2
}
