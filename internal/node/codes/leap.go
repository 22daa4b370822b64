package codes

import (
	"math"
	"time"
)

// A store that has been put back has lost some links, and its counter would give out their codes
// again. Nothing need show that this has happened, as when a machine returns to a snapshot. So
// whenever a counter goes on after a pause, it leaps by the time since the store's last checkpoint.
// That lands above what was counted meanwhile, also in an earlier return to the same snapshot.
// The leap is in proportion to the time, so that one long pause passes any number of short ones.
const (
	// lifetime is how long the codes of one length would last if only leaps used them.
	// For seven characters that is 4,460 a second, or four times the design load.
	lifetime = 25 * 365 * day
	// fullRate is more numbers than a stripe's counter can use in a second. A known restore
	// leaps at that rate, even if it makes codes longer.
	fullRate = 250_000
	// longestGap is how long a store that is in use can go without a checkpoint.
	longestGap = 5 * CheckpointEvery
	day        = 24 * time.Hour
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
	now         time.Time
}

func (h history) wentBack() bool {
	return h.leasedAgain || h.stored.Serial < h.memory.Serial || h.highest < h.memory.Leased
}

// restored reports whether the store is known to have been put back.
func (h history) restored() bool {
	dealtWith := h.stored.RestoredAt.After(h.memory.At)
	if h.stored.Marked || h.wentBack() && !dealtWith {
		return true
	}
	// So looks a backup of a running service, on machines that are all new.
	newFolder := h.starting && h.memory.Serial == 0
	return newFolder && h.stored.Serial > 0 && !h.stored.Stopped && h.now.Sub(h.stored.At) > longestGap
}

// resumed reports whether a running node has missed its checkpoints, as one does that wakes in a
// snapshot of its memory.
func (h history) resumed() bool { return !h.starting && isOverdue(h.memory.At, h.now) }

func isOverdue(lastCheckpoint, now time.Time) bool {
	return now.Sub(lastCheckpoint) > 2*CheckpointEvery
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
	from := max(h.highest, l.options.CodeStart)
	pause := h.now.Sub(h.stored.At)

	switch {
	case h.restored():
		if pause < 0 {
			// The clock is wrong, so how long it has been can only be guessed.
			pause = day - pause
		}
		return max(floor, h.memory.Ceiling, leap(from, pause.Seconds()*l.fullRate()))
	case pause > 0 && (h.starting || h.resumed()):
		if distance := pause.Seconds() * l.usualRate(from); distance >= 1 {
			return max(floor, leap(from, distance))
		}
	}
	return floor
}

func leap(from uint64, distance float64) uint64 { return from + uint64(min(distance, maxNumber/4)) }

func (l leaper) fullRate() float64 { return fullRate * float64(l.options.OwnStripe().Step) }

// usualRate returns how many numbers a second the codes that are as long as n's can spare.
func (l leaper) usualRate(n uint64) float64 {
	digits := numerals{radix: l.radix, length: l.options.CodeLength}.digits(n)
	codes := math.Pow(float64(l.radix), float64(len(digits)))
	return min(codes/lifetime.Seconds(), l.fullRate())
}
