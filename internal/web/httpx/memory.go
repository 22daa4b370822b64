package httpx

import (
	"context"
	"time"

	"duan/internal/lib/budget"
	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/store"
)

const (
	allRequests      = 512 << 20
	oneUsersRequests = 160 << 20
	reserveTimeout   = 25 * time.Second

	// PageMemory is what a page of links takes, from reading it to sending it.
	PageMemory = 4 * store.PageBytes
)

var errTooManyLargeCalls = fault.Define("too-many-large-calls", fault.RateLimited,
	"too many large batches, lists or downloads are under way; try again shortly")

// Memory bounds what the API's and the dashboard's requests hold while they are
// read, worked on and sent. A client that stalls holds up only its own user.
type Memory struct {
	budget *budget.Budget
}

// NewMemory returns the one Memory of a node.
func NewMemory() *Memory { return &Memory{budget: budget.New(allRequests, oneUsersRequests)} }

// Reserve waits a while for room. Call release once the answer has been sent.
func (m *Memory) Reserve(ctx context.Context, user link.Owner, bytes int64) (release func(), err error) {
	if bytes == 0 {
		return func() {}, nil
	}
	ctx, cancel := context.WithTimeout(ctx, reserveTimeout)
	defer cancel()
	release, err = m.budget.Reserve(ctx, budget.Owner(user), bytes)
	if err != nil {
		return nil, errTooManyLargeCalls.New().After(time.Second)
	}
	return release, nil
}
