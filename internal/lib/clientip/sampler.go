package clientip

import (
	"net/netip"
	"sync"
	"sync/atomic"
)

const (
	samplesPerRefill = 10
	samplesKept      = 100
)

// Sampler looks at a few requests, to learn whether they come through a proxy that is not trusted.
// The others cost it one atomic read. It is safe for concurrent use.
type Sampler struct {
	Proxies Proxies
	taken   atomic.Int32

	mu sync.Mutex
	// forwarders has the untrusted proxy of each recent sample, or the zero Addr if it had none.
	forwarders []netip.Addr
}

// Refill lets a few more requests be sampled.
func (s *Sampler) Refill() { s.taken.Store(0) }

// Offer may sample a request. A nil Sampler does nothing.
func (s *Sampler) Offer(peer netip.Addr, forwardedFor string) {
	if s == nil || s.taken.Load() >= samplesPerRefill {
		return
	}
	s.taken.Add(1)
	forwarder, claim := s.Proxies.readFromEnd(peer, forwardedFor)
	if !claim.IsValid() {
		forwarder = netip.Addr{}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forwarders = append(s.forwarders, forwarder)
	s.forwarders = s.forwarders[max(0, len(s.forwarders)-samplesKept):]
}

// Untrusted returns one such proxy if most samples came through one, and else the zero Addr.
// A few prove nothing, since anyone can send the header.
func (s *Sampler) Untrusted() netip.Addr {
	s.mu.Lock()
	defer s.mu.Unlock()
	var commonest netip.Addr
	counts, forwarded := make(map[netip.Addr]int), 0
	for _, forwarder := range s.forwarders {
		if !forwarder.IsValid() {
			continue
		}
		forwarded++
		counts[forwarder]++
		if counts[forwarder] > counts[commonest] {
			commonest = forwarder
		}
	}
	if forwarded*2 <= len(s.forwarders) {
		return netip.Addr{}
	}
	return commonest
}
