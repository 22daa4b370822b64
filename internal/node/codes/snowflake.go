package codes

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"time"

	"duan/internal/store"
)

const (
	// snowflakeEpoch is the start of 2026, in milliseconds. Ids last until 2095.
	snowflakeEpoch = 1767225600000
	timeBits       = 41
	nodeBits       = 10
	sequenceBits   = 12
	// nodeLease is how many milliseconds of a node number are leased at once.
	nodeLease = 10 * 60 * 1000
)

// nodeRecord is a node number's lease. What is leased is the number for a range
// of milliseconds, and no range is leased twice, so ids stay unique whatever
// the clocks do.
type nodeRecord struct {
	// Until is above the time of every id that has been made with this number.
	Until int64 `json:"until"`
}

// snowflake makes ids of a time, a node number and a sequence number.
type snowflake struct {
	numerals
	shape
	records store.Records
	now     func() time.Time

	mu    sync.Mutex
	node  int
	until int64
	// tick is the next id's time and sequence. It runs ahead of a clock that has
	// stepped back, or that is too slow for the sequence.
	tick int64
}

func (s *snowflake) Next(ctx context.Context, _ Want) (string, error) {
	id, err := s.nextID(ctx)
	if err != nil {
		return "", err
	}
	return s.spell(s.digits(id)), nil
}

func (s *snowflake) nextID(ctx context.Context) (uint64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tick = max(s.tick, (s.now().UnixMilli()-snowflakeEpoch)<<sequenceBits)
	if s.tick>>sequenceBits >= s.until {
		if err := s.lease(ctx); err != nil {
			return 0, err
		}
	}
	millisecond, sequence := s.tick>>sequenceBits, s.tick&(1<<sequenceBits-1)
	if millisecond >= 1<<timeBits {
		return 0, errors.New("the clock is past 2095, where snowflake ids end")
	}
	s.tick++
	return uint64(millisecond<<(nodeBits+sequenceBits) | int64(s.node)<<sequenceBits | sequence), nil
}

// lease takes the lowest node number that is free now or, if none is, the one
// that comes free first, from that time on.
func (s *snowflake) lease(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	var leased [1 << nodeBits]int64
	err := store.Each(ctx, s.records, store.KindNode, func(name string, r nodeRecord) {
		if node, err := strconv.ParseUint(name, 10, nodeBits); err == nil {
			leased[node] = r.Until
		}
	})
	if err != nil {
		return err
	}
	from, node := s.tick>>sequenceBits, 0
	for i, until := range leased {
		if max(until, from) < max(leased[node], from) {
			node = i
		}
	}
	r, err := store.Modify(ctx, s.records, store.KindNode, strconv.Itoa(node), func(r *nodeRecord) error {
		r.Until = max(r.Until, from) + nodeLease
		return nil
	})
	if err == nil {
		s.node, s.until, s.tick = node, r.Until, max(s.tick, (r.Until-nodeLease)<<sequenceBits)
	}
	return err
}

func (s *snowflake) Close(ctx context.Context) error { return s.release(ctx, 0) }

func (s *snowflake) release(ctx context.Context, _ int) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.until == 0 {
		return nil
	}
	until := s.until
	s.until = 0
	_, err := store.Modify(ctx, s.records, store.KindNode, strconv.Itoa(s.node), func(r *nodeRecord) error {
		if r.Until != until {
			return store.ErrUnchanged
		}
		r.Until = min(until, s.tick>>sequenceBits+1)
		return nil
	})
	return err
}
