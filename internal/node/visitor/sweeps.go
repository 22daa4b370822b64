package visitor

import (
	"hash/maphash"
	"slices"
	"sync"
	"time"

	"duan/internal/node/networks"
)

// pace is how fast the people behind one address can open different customers' links: so many at
// once, and then one more in each interval.
type pace struct {
	burst    time.Duration
	interval time.Duration
}

// A carrier or an office has many people behind one address, but few of them with the same user agent.
// A VPN's address has few people at all.
var (
	sameAgentPace  = pace{burst: 6, interval: 3 * time.Second}
	anyAgentPace   = pace{burst: 20, interval: 250 * time.Millisecond}
	dataCentrePace = pace{burst: 3, interval: 5 * time.Second}
	// A scanner may spread its visits over neighbouring addresses.
	neighboursPace = pace{burst: 8, interval: 2 * time.Second}
)

// sweeps finds the addresses that open many different customers' links, faster than people do.
// It has a fixed size, and holds only hashes.
type sweeps struct {
	seed  maphash.Seed
	slots [1 << 16]sweepSlot
}

// sweepSlot is a leaky bucket.
type sweepSlot struct {
	mu      sync.Mutex
	visitor uint32
	// customers are the latest, so that one who clicks again adds nothing.
	customers [3]uint32
	// emptyAt is when the bucket will have drained, since 1970.
	emptyAt time.Duration
}

// note reports whether a visit to a customer's link is part of a sweep.
func (s *sweeps) note(clues *Clues, a *agent, use networks.Use, now time.Time) bool {
	visit := sweepVisit{customer: uint32(maphash.String(s.seed, clues.Customer)), at: time.Duration(now.UnixNano())}
	whole := clues.Address.As16()
	// One subscriber has a whole /64 of IPv6. Neighbours share a /48, or a /24 of IPv4.
	address, neighbours := whole[:8], whole[:6]
	if clues.Address.Is4() {
		address, neighbours = whole[12:], whole[12:15]
	}
	if use == networks.DataCentre {
		byNeighbours := s.isTooFast(neighbours, neighboursPace, visit)
		return s.isTooFast(address, dataCentrePace, visit) || byNeighbours
	}
	var who Identity
	bySameAgent := s.isTooFast(append(append(who[:0], address...), a.digest[:]...), sameAgentPace, visit)
	return s.isTooFast(address, anyAgentPace, visit) || bySameAgent
}

type sweepVisit struct {
	customer uint32
	at       time.Duration
}

func (s *sweeps) isTooFast(visitor []byte, p pace, visit sweepVisit) bool {
	hash := maphash.Bytes(s.seed, visitor)
	slot := &s.slots[hash%uint64(len(s.slots))]
	slot.mu.Lock()
	defer slot.mu.Unlock()
	level := max(slot.emptyAt-visit.at, 0)
	if own := uint32(hash >> 32); slot.visitor != own {
		if level > 2*p.interval {
			return false // A busier visitor keeps the slot.
		}
		slot.visitor, slot.customers, level = own, [3]uint32{}, 0
	}
	if !slices.Contains(slot.customers[:], visit.customer) {
		slot.customers = [3]uint32{visit.customer, slot.customers[0], slot.customers[1]}
		level += p.interval
	}
	// The bucket overflows, so that people at the same address count again soon after a sweep.
	slot.emptyAt = visit.at + min(level, (p.burst+2)*p.interval)
	return level > p.burst*p.interval
}
