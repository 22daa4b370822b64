// Package checks finds what is wrong with a running node, and says how to mend it. It is behind
// `duan doctor`. Every check answers within seconds, also while the store is down.
package checks

import (
	"context"
	"crypto/x509"
	"sync"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/node/clicks"
	"duan/internal/service/accounts"
	"duan/internal/service/certificates"
	"duan/internal/service/webhooks"
	"duan/internal/store"
)

const (
	timeout = 5 * time.Second
	day     = 24 * time.Hour
	// pageSize is how many certificates are read at a time.
	pageSize = 100
)

// Schedule is what the checks need of a backup.Schedule.
type Schedule interface {
	Last() int64
	Every() time.Duration
	Failure() error
}

// Config is what a Service is made from.
type Config struct {
	Store store.Store
	// Created is when the store was first started.
	Created time.Time
	// Node names this node to the others, and ServiceID is the same on all of them.
	Node, ServiceID string
	Site            *link.Site
	// LacksBaseURL is set if other machines can reach the node, and it was given no base URL.
	LacksBaseURL bool
	Forwarders   *clientip.Sampler
	// Schedule is nil if there are no scheduled backups.
	Schedule Schedule
	// Folders are those that the node writes to.
	Folders  []string
	Clicks   func() clicks.Health
	Webhooks *webhooks.Service
	// Served returns the certificates in use. Automatic is nil unless the node gets them itself.
	Served    func() []*x509.Certificate
	Automatic *certificates.Service
	Now       func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	config Config
	clocks clocks
}

// New returns a Service.
func New(config Config) *Service { return &Service{config: config} }

// Check is the result of one check.
type Check struct {
	Name   string `json:"name" doc:"store, base-url, proxy, backups, disk, clicks, webhooks, certificates or clocks. More may be added."`
	OK     bool   `json:"ok"`
	Detail string `json:"detail" doc:"What was found, and if it is wrong, how to mend it."`
	// Note is Detail in a form that can be translated.
	Note fault.Note `json:"-"`
}

// Checklist is the results of all checks, on the node that was asked.
type Checklist struct {
	Checks []Check `json:"checks" nullable:"false"`
}

func passed(note fault.Note) Check { return Check{OK: true, Detail: note.String(), Note: note} }

func failed(note fault.Note) Check { return Check{Detail: note.String(), Note: note} }

// Run runs all the checks at once.
func (s *Service) Run(ctx context.Context, actor accounts.Actor) (Checklist, error) {
	if err := actor.MayAdminister(); err != nil {
		return Checklist{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	exchange := sync.OnceValue(func() error { return s.ExchangeClocks(ctx) })
	all := []struct {
		name string
		run  func() Check
	}{
		{"store", func() Check { return checkStore(exchange()) }},
		{"base-url", func() Check { return s.checkBaseURL(ctx) }},
		{"proxy", s.checkProxy},
		{"backups", func() Check { return s.checkBackups(ctx) }},
		{"disk", s.checkDisk},
		{"clicks", s.checkClicks},
		{"webhooks", func() Check { return s.checkWebhooks(ctx, actor) }},
		{"certificates", func() Check { return s.checkCertificates(ctx, actor) }},
		{"clocks", func() Check { return s.checkClocks(exchange()) }},
	}
	results := make([]Check, len(all))
	var running sync.WaitGroup
	for i, check := range all {
		running.Go(func() {
			results[i] = check.run()
			results[i].Name = check.name
		})
	}
	running.Wait()
	return Checklist{Checks: results}, nil
}

// minute returns a time as the notes give it.
func minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 MST") }
