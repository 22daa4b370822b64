// Package webhooks tells other programs of events, at least once and in batches.
//
// Each type of event has one queue in the store, and each webhook a position in the
// queues that it wants. So an event is written once however many webhooks want it, and a
// receiver that is down holds up nobody else. Every method that takes an actor needs
// an admin's full key.
//
// A node delivers under a short lease, and two that both deliver only cause a repeat. Nothing in a
// queue holds a destination or an external id. Links are read when an event is sent, so an erasure
// holds at once.
package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"duan/internal/service/conversions"

	"golang.org/x/time/rate"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/links"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/clicklog"
	"duan/internal/store/outbox"
)

const (
	// MaxWebhooks is the most that there can be.
	MaxWebhooks = 20
	maxURL      = 2000
)

// Request is a webhook as an admin asks for one.
type Request struct {
	URL    string        `json:"url" doc:"Where deliveries are posted."`
	Events []outbox.Type `json:"events" nullable:"false" enum:"link.created,link.changed,link.clicked,report.created,conversion.created"`
}

// Config is what a Service is made from.
type Config struct {
	Records     store.Records
	Registry    *Registry
	Feed        *changelog.Feed
	Outbox      *outbox.Outbox
	ClickLog    *clicklog.Log
	Clicks      *stats.KeptClicks
	Links       *links.Service
	Reports     *abuse.Reports
	Conversions *conversions.Service
	Audit       *audit.Log
	// Networks are the private ones that deliveries may reach.
	Networks Networks
	Log      *slog.Logger
	Now      func() time.Time
}

// Service keeps webhooks and delivers to them. It is safe for concurrent use.
type Service struct {
	records  store.Records
	registry *Registry
	feed     *changelog.Feed
	queues   map[outbox.Type]queue
	poster   *poster
	audit    *audit.Log
	log      *slog.Logger
	now      func() time.Time

	// Delivered, Failed and Dropped count this node's deliveries, its failed tries, and
	// the events that it has given up.
	Delivered, Failed, Dropped atomic.Int64

	// name tells this node's leases from others'.
	name string
	// busy holds the ids of the webhooks that a goroutine is delivering to.
	busy      sync.Map
	workers   sync.WaitGroup
	complaint rate.Sometimes
}

// New returns the service. Its owner calls Deliver often, and Trim now and then.
func New(config Config) *Service {
	return &Service{
		records:   config.Records,
		registry:  config.Registry,
		feed:      config.Feed,
		queues:    newQueues(config),
		poster:    newPoster(config.Networks, config.Now),
		audit:     config.Audit,
		log:       config.Log,
		now:       config.Now,
		name:      rand.Text(),
		complaint: rate.Sometimes{Interval: 30 * time.Second},
	}
}

// Names lists types of event, with commas.
func Names(types []outbox.Type) string {
	names := make([]string, len(types))
	for i, t := range types {
		names[i] = string(t)
	}
	return strings.Join(names, ", ")
}

func (r Request) clean() (Request, error) {
	url, err := link.CleanURL(r.URL, link.Schemes{"http", "https"})
	if err != nil && strings.Contains(r.URL, "://") {
		return r, fault.Explain(err).In("url")
	}
	if err != nil || len(url) > maxURL {
		return r, errBadWebhookURL.New(maxURL).In("url")
	}
	known := Names(outbox.Types)
	if len(r.Events) == 0 {
		return r, errNoEvents.New(known).In("events")
	}
	for _, t := range r.Events {
		if !slices.Contains(outbox.Types, t) {
			return r, errUnknownEvent.New(string(t), known).In("events")
		}
	}
	unwanted := func(t outbox.Type) bool { return !slices.Contains(r.Events, t) }
	return Request{URL: url, Events: slices.DeleteFunc(slices.Clone(outbox.Types), unwanted)}, nil
}

// Add adds a webhook, which gets the events from now on.
func (s *Service) Add(ctx context.Context, actor accounts.Actor, request Request) (Webhook, error) {
	if err := actor.MayAdminister(); err != nil {
		return Webhook{}, err
	}
	request, err := request.clean()
	if err != nil {
		return Webhook{}, err
	}
	var key [32]byte
	_, _ = rand.Read(key[:]) // It never fails.
	h := hook{
		ID:        strings.ToLower(rand.Text()[:12]),
		URL:       request.URL,
		Events:    request.Events,
		Secret:    "whsec_" + base64.StdEncoding.EncodeToString(key[:]),
		CreatedAt: s.now().UTC(),
	}
	if err := s.startProgress(ctx, &h); err != nil {
		return Webhook{}, err
	}
	err = s.changeHooks(ctx, func(list *hookList) error {
		if len(list.Hooks) >= MaxWebhooks {
			return errTooManyWebhooks.New(MaxWebhooks)
		}
		list.Hooks = append(list.Hooks, h)
		slices.SortFunc(list.Hooks, func(a, b hook) int { return a.CreatedAt.Compare(b.CreatedAt) })
		return nil
	})
	if err != nil {
		return Webhook{}, err
	}
	s.note(ctx, actor, "webhook.add", &h)
	added := s.view(&h, &progress{})
	added.Secret = h.Secret
	return added, nil
}

func (s *Service) changeHooks(ctx context.Context, change func(*hookList) error) error {
	return s.feed.Publish(ctx, changelog.Change{Topic: changelog.Webhooks}, func(ctx context.Context) error {
		_, err := store.Modify(ctx, s.records, store.KindSystem, hookListName, change)
		return err
	})
}

// note names only the receiver's host, since a URL's path often is a secret.
func (s *Service) note(ctx context.Context, actor accounts.Actor, action string, h *hook) {
	s.audit.Note(ctx, audit.Entry{User: actor.Name, Action: action, Target: h.ID, Detail: link.SplitURL(h.URL).Host})
}

func (s *Service) find(ctx context.Context, actor accounts.Actor, id string) (*hook, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	hooks, err := loadHooks(ctx, s.records)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(hooks, func(h hook) bool { return h.ID == id })
	if i < 0 {
		return nil, errNoSuchWebhook.New(id)
	}
	return &hooks[i], nil
}

// Remove removes a webhook, with the events that wait for it.
func (s *Service) Remove(ctx context.Context, actor accounts.Actor, id string) error {
	h, err := s.find(ctx, actor, id)
	if err != nil {
		return err
	}
	err = s.changeHooks(ctx, func(list *hookList) error {
		list.Hooks = slices.DeleteFunc(list.Hooks, func(h hook) bool { return h.ID == id })
		return nil
	})
	if err != nil {
		return err
	}
	s.note(ctx, actor, "webhook.remove", h)
	return nil
}
