// Package domains adds, changes and removes further short domains. Every change
// needs an admin's full key, and is logged.
package domains

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/store"
	"duan/internal/store/audit"
)

const (
	maxDomains = 10_000
	// longDomain keeps a domain and the longest alias within a store's limits.
	longDomain = 250
)

// Config is what a Service is made from.
type Config struct {
	Store    store.Store
	Feed     *changelog.Feed
	Site     *link.Site
	Schemes  link.Schemes
	Bans     *banlist.Bans
	Accounts *accounts.Accounts
	Audit    *audit.Log
	Now      func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	store    store.Store
	feed     *changelog.Feed
	site     *link.Site
	schemes  link.Schemes
	bans     *banlist.Bans
	accounts *accounts.Accounts
	audit    *audit.Log
	now      func() time.Time

	// serving holds the further domains by their hosts.
	serving sync.Map
}

// New returns a Service.
func New(config Config) *Service {
	return &Service{
		store:    config.Store,
		feed:     config.Feed,
		site:     config.Site,
		schemes:  config.Schemes,
		bans:     config.Bans,
		accounts: config.Accounts,
		audit:    config.Audit,
		now:      config.Now,
	}
}

// NewDomain is a short domain as an admin asks for one.
type NewDomain struct {
	Host string `json:"host" example:"go.example.com"`
	Team string `json:"team,omitempty" doc:"Only this team, and admins, may make links on it."`
	link.Landing
}

// Domain is a further short domain. Its id is its host.
type Domain struct {
	ID            string     `json:"id"`
	Host          string     `json:"host"`
	CreatedAt     time.Time  `json:"createdAt"`
	Team          string     `json:"team,omitempty" doc:"Only this team, and admins, may make links on it."`
	RemovedTeamID link.Owner `json:"removedTeamID,omitempty" doc:"Set if that team has been removed. A new team of its name is another."`
	link.Landing

	team link.Owner
}

type domainRecord struct {
	CreatedAt time.Time `json:"createdAt"`
	State     state     `json:"state,omitempty"`
	// Remover tells one attempt at removal from another.
	Remover string     `json:"remover,omitempty"`
	Team    link.Owner `json:"team,omitempty"`
	link.Landing
}

func (s *Service) show(host string, r *domainRecord) Domain {
	team := s.accounts.Holder(r.Team)
	return Domain{
		ID: host, Host: host, CreatedAt: r.CreatedAt, Landing: r.Landing,
		Team: team.Name, RemovedTeamID: team.RemovedID, team: r.Team,
	}
}

// TeamLabel returns the team's name, with its id if it has been removed and so is not the one that the name finds.
func (d Domain) TeamLabel() string {
	if d.RemovedTeamID == 0 {
		return d.Team
	}
	return fmt.Sprintf("%s #%d", d.Team, d.RemovedTeamID)
}

func (s *Service) domains(ctx context.Context) ([]Domain, error) {
	domains := []Domain{}
	err := store.Each(ctx, s.store, store.KindDomain, func(host string, r domainRecord) {
		if r.State != removed {
			domains = append(domains, s.show(host, &r))
		}
	})
	return domains, err
}

// RefreshDomains is the changelog.Follower of domains, whose names are their hosts.
func (s *Service) RefreshDomains(ctx context.Context, hosts []string) error {
	if hosts == nil {
		return s.reload(ctx)
	}
	for _, host := range hosts {
		r, err := store.LoadOrZero[domainRecord](ctx, s.store, store.KindDomain, host)
		if err != nil {
			return err
		}
		if r.CreatedAt.IsZero() || r.State == removed {
			s.forget(host)
		} else {
			s.serve(s.show(host, &r))
		}
	}
	return nil
}

func (s *Service) reload(ctx context.Context) error {
	domains, err := s.domains(ctx)
	if err != nil {
		return err
	}
	stored := make(map[string]bool, len(domains))
	for _, d := range domains {
		stored[d.Host] = true
		s.serve(d)
	}
	for _, host := range s.site.Domains() {
		if !stored[host] {
			s.forget(host)
		}
	}
	return nil
}

func (s *Service) serve(d Domain) {
	s.serving.Store(d.Host, d)
	s.site.AddDomains(d.Host)
}

func (s *Service) forget(host string) {
	s.site.RemoveDomain(host)
	s.serving.Delete(host)
}

func (s *Service) known(host string) Domain {
	stored, _ := s.serving.Load(host)
	d, _ := stored.(Domain)
	return d
}

// IsOpenTo reports whether an actor may make links for an owner on a domain.
func (s *Service) IsOpenTo(actor accounts.Actor, owner link.Owner, domain string) bool {
	if domain == "" || actor.Role == accounts.Admin {
		return true
	}
	team := s.known(domain).team
	return team == 0 || s.accounts.Holder(team).ID == owner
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
	} else if s.site.DomainCount() >= maxDomains {
		return Domain{}, errTooManyDomains.New(maxDomains)
	}
	edit := DomainEdit{
		HomeURL: link.Some(request.HomeURL), NotFoundURL: link.Some(request.NotFoundURL), Team: link.Some(request.Team),
	}
	record := domainRecord{CreatedAt: s.now().UTC()}
	if err := s.apply(ctx, actor, host, &record, edit); err != nil {
		return Domain{}, err
	}
	err = s.change(ctx, host, func(r *domainRecord) error {
		*r = record
		return nil
	})
	if err != nil {
		return Domain{}, err
	}
	entry := audit.Entry{User: actor.Name, Action: "domain.add", Target: host}
	added := s.show(host, &record)
	if added.Landing != (link.Landing{}) || added.Team != "" {
		entry.Detail = describe(added)
	}
	s.audit.Note(ctx, entry)
	return added, nil
}

// change rewrites a domain's record, and tells every node.
func (s *Service) change(ctx context.Context, host string, edit func(*domainRecord) error) error {
	return s.feed.Publish(ctx, changelog.Change{Topic: changelog.Domains, Names: []string{host}}, func(ctx context.Context) error {
		_, err := store.Modify(ctx, s.store, store.KindDomain, host, edit)
		return err
	})
}
