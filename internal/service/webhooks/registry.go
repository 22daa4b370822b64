package webhooks

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"duan/internal/store"
	"duan/internal/store/outbox"
)

// hook is a webhook as it is stored.
type hook struct {
	ID        string        `json:"id"`
	URL       string        `json:"url"`
	Events    []outbox.Type `json:"events"`
	Secret    string        `json:"secret"`
	CreatedAt time.Time     `json:"created"`
}

// hookList is the one record of all webhooks, whose compare-and-swap holds their limit.
type hookList struct {
	Hooks []hook `json:"hooks"`
}

const hookListName = "webhooks"

func loadHooks(ctx context.Context, records store.Records) ([]hook, error) {
	list, err := store.LoadOrZero[hookList](ctx, records, store.KindSystem, hookListName)
	return list.Hooks, err
}

// Registry is the webhooks as this node knows them. It is safe for concurrent use.
type Registry struct {
	records store.Records
	hooks   atomic.Pointer[[]hook]
}

// NewRegistry returns a registry, which is empty until it is refreshed.
func NewRegistry(records store.Records) *Registry {
	r := &Registry{records: records}
	r.hooks.Store(new([]hook))
	return r
}

// Refresh is the changelog.Follower of webhooks.
func (r *Registry) Refresh(ctx context.Context, _ []string) error {
	hooks, err := loadHooks(ctx, r.records)
	if err == nil {
		r.hooks.Store(&hooks)
	}
	return err
}

func (r *Registry) all() []hook { return *r.hooks.Load() }

func (r *Registry) has(id string) bool {
	return slices.ContainsFunc(r.all(), func(h hook) bool { return h.ID == id })
}

// Awaits reports whether any webhook wants a type of event.
func (r *Registry) Awaits(t outbox.Type) bool {
	return slices.ContainsFunc(r.all(), func(h hook) bool { return slices.Contains(h.Events, t) })
}
