package codes

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/store"
)

// Stripe is the numbers First, First+Step, First+2*Step and so on.
type Stripe struct {
	First, Step uint64
}

const maxStripes = 1_000_000

// UnmarshalText reads "I/N".
func (s *Stripe) UnmarshalText(text []byte) error {
	i, n, _ := strings.Cut(string(text), "/")
	first, errFirst := strconv.ParseUint(i, 10, 64)
	step, errStep := strconv.ParseUint(n, 10, 64)
	if errFirst != nil || errStep != nil || step < 1 || step > maxStripes || first > step {
		return fmt.Errorf("%q is not a stripe: write I/N, such as 1/2, with I at most N and N at most %d", text, maxStripes)
	}
	*s = Stripe{First: first, Step: step}
	return nil
}

func (s Stripe) String() string { return fmt.Sprintf("%d/%d", s.First%s.Step, s.Step) }

// from returns the stripe's first number that is not below n.
func (s Stripe) from(n uint64) uint64 {
	if n <= s.First {
		return s.First
	}
	return s.First + (n-s.First+s.Step-1)/s.Step*s.Step
}

// segment is a stripe's numbers from next up to, but not including, end.
type segment struct {
	next, end uint64
}

// Leaser hands out runs of a stripe's numbers, each to one node.
type Leaser interface {
	// Lease returns the first of count numbers, none of which is below floor.
	Lease(ctx context.Context, count, floor uint64) (uint64, error)
	// Return hands back the numbers from next up to end, if no later ones have
	// been leased.
	Return(ctx context.Context, next, end uint64) error
}

// maxNumber keeps sums of numbers from overflowing. It is 4.6 * 10^18.
const maxNumber = 1 << 62

var errUsedUp = fault.Permanent(
	errors.New("the counter has passed 2^62; lower --code-start on a new store, or use --codes random"))

type counterRecord struct {
	// Next is above every number that has been leased from this counter.
	Next uint64 `json:"next"`
}

// StoreLeaser leases from a stripe's counter in the store.
type StoreLeaser struct {
	records store.Records
	stripe  Stripe
	// floor is the high-water mark of the counters whose numbers could overlap.
	floor uint64
}

// NewStoreLeaser returns a leaser that starts above all the numbers leased
// under any other number of stripes.
func NewStoreLeaser(ctx context.Context, records store.Records, stripe Stripe) (*StoreLeaser, error) {
	l := &StoreLeaser{records: records, stripe: stripe}
	siblings := "/" + strconv.FormatUint(stripe.Step, 10)
	err := store.Each(ctx, records, store.KindCounter, func(name string, c counterRecord) {
		if !strings.HasSuffix(name, siblings) {
			l.floor = max(l.floor, c.Next)
		}
	})
	return l, err
}

// Lease implements Leaser.
func (l *StoreLeaser) Lease(ctx context.Context, count, floor uint64) (first uint64, err error) {
	_, err = store.Modify(ctx, l.records, store.KindCounter, l.stripe.String(), func(c *counterRecord) error {
		first = l.stripe.from(max(c.Next, floor, l.floor))
		if first > maxNumber {
			return errUsedUp
		}
		c.Next = first + count*l.stripe.Step
		return nil
	})
	return first, err
}

// Return implements Leaser.
func (l *StoreLeaser) Return(ctx context.Context, next, end uint64) error {
	_, err := store.Modify(ctx, l.records, store.KindCounter, l.stripe.String(), func(c *counterRecord) error {
		if c.Next != end {
			return store.ErrUnchanged
		}
		c.Next = next
		return nil
	})
	return err
}
