// Package domains adds, changes and removes further short domains. Every method that
// takes an actor needs an admin's full key, and every change is logged.
package domains

import (
	"context"
	"strings"
	"sync/atomic"
	"time"

	"duan/internal/link"
	"duan/internal/node/audit"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
)

const (
	maxDomains = 10_000
	// longDomain keeps a domain and the longest alias within a store's limits.
	longDomain = 250
)

// Config is what a Service is made from.
type Config struct {
	Store   store.Store
	Feed    *changelog.Feed
	Site    *link.Site
	Schemes link.Schemes
	Bans    *banlist.Bans
	Audit   *audit.Log
	Now     func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	store   store.Store
	feed    *changelog.Feed
	site    *link.Site
	schemes link.Schemes
	bans    *banlist.Bans
	audit   *audit.Log
	now     func() time.Time

	landings atomic.Pointer[map[string]link.Landing]
}

// New returns a Service.
func New(config Config) *Service {
	return &Service{
		store:   config.Store,
		feed:    config.Feed,
		site:    config.Site,
		schemes: config.Schemes,
		bans:    config.Bans,
		audit:   config.Audit,
		now:     config.Now,
	}
}

// NewDomain is a short domain as an admin asks for one.
type NewDomain struct {
	Host string `json:"host" example:"go.example.com"`
	link.Landing
}

// Domain is a further short domain. Its id is its host.
type Domain struct {
	ID        string    `json:"id"`
	Host      string    `json:"host"`
	CreatedAt time.Time `json:"createdAt"`
	link.Landing
}

type domainRecord struct {
	CreatedAt time.Time `json:"createdAt"`
	State     state     `json:"state,omitempty"`
	// Remover tells one attempt at removal from another.
	Remover string `json:"remover,omitempty"`
	link.Landing
}

func (r *domainRecord) domain(host string) Domain {
	return Domain{ID: host, Host: host, CreatedAt: r.CreatedAt, Landing: r.Landing}
}

func (s *Service) domains(ctx context.Context) ([]Domain, error) {
	domains := []Domain{}
	err := store.Each(ctx, s.store, store.KindDomain, func(host string, r domainRecord) {
		if r.State != removed {
			domains = append(domains, r.domain(host))
		}
	})
	return domains, err
}

// RefreshDomains is the changelog.Follower of domains.
func (s *Service) RefreshDomains(ctx context.Context, _ []string) error {
	domains, err := s.domains(ctx)
	if err != nil {
		return err
	}
	hosts := make([]string, len(domains))
	landings := make(map[string]link.Landing, len(domains))
	for i, d := range domains {
		hosts[i] = d.Host
		landings[d.Host] = d.Landing
	}
	s.landings.Store(&landings)
	s.site.SetDomains(hosts)
	return nil
}

// Domains returns the further domains, in order.
func (s *Service) Domains(ctx context.Context, actor accounts.Actor) ([]Domain, error) {
	if err := actor.MayAdminister(); err != nil {
		return nil, err
	}
	return s.domains(ctx)
}

func cleanDomain(actor accounts.Actor, host string) (string, error) {
	if err := actor.MayAdminister(); err != nil {
		return "", err
	}
	host, err := link.CleanHost(strings.TrimSpace(host))
	if err != nil || strings.HasPrefix(host, "[") || len(host) > longDomain {
		return "", errBadDomain.New().In("host")
	}
	return strings.TrimSuffix(host, "."), nil
}

// AddDomain adds a short domain.
func (s *Service) AddDomain(ctx context.Context, actor accounts.Actor, request NewDomain) (Domain, error) {
	host, err := cleanDomain(actor, request.Host)
	if err != nil {
		return Domain{}, err
	}
	if _, ours := s.site.Lookup(host); ours {
		return Domain{}, errDomainExists.New(host).In("host")
	} else if len(s.site.Domains()) >= maxDomains {
		return Domain{}, errTooManyDomains.New(maxDomains)
	}
	edit := DomainEdit{HomeURL: link.Some(request.HomeURL), NotFoundURL: link.Some(request.NotFoundURL)}
	landing, err := s.apply(host, link.Landing{}, edit)
	if err != nil {
		return Domain{}, err
	}
	record := domainRecord{CreatedAt: s.now().UTC(), Landing: landing}
	err = s.change(ctx, host, func(r *domainRecord) error {
		*r = record
		return nil
	})
	if err != nil {
		return Domain{}, err
	}
	entry := audit.Entry{User: actor.Name, Action: "domain.add", Target: host}
	if landing != (link.Landing{}) {
		entry.Detail = describe(landing)
	}
	s.audit.Note(ctx, entry)
	return record.domain(host), nil
}

// change rewrites a domain's record, and tells every node.
func (s *Service) change(ctx context.Context, host string, edit func(*domainRecord) error) error {
	return s.feed.Make(ctx, changelog.Change{Topic: changelog.Domains}, func(ctx context.Context) error {
		_, err := store.Modify(ctx, s.store, store.KindDomain, host, edit)
		return err
	})
}
