// Package links makes and manages links. It holds the rules, permissions
// among them, and acknowledges no link before the store has committed it.
package links

import (
	"context"
	"log/slog"
	"slices"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"duan/internal/lib/password"
	"duan/internal/lib/yield"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/sitefiles"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/service/labels"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/outbox"
	"duan/internal/store/tally"
)

// Reuse says when the same request gets the same link back.
type Reuse string

// The kinds of reuse.
const (
	ReuseAlways Reuse = "always"
	ReuseRecent Reuse = "recent"
	ReuseNever  Reuse = "never"
)

// Rules are the operator's choices.
type Rules struct {
	Schemes link.Schemes
	// Redirect is the status of new links that name none.
	Redirect int
	Reuse    Reuse
	// Mutable allows changing a destination and deleting a link.
	Mutable bool
	// Countries is set if the server can tell where visitors are.
	Countries bool
}

// Memos remembers which links answered recent requests. See cache.Reuse.
type Memos interface {
	Recall(ctx context.Context, digests []store.Digest) []link.Ref
	Remember(ctx context.Context, memos []cache.Memo)
}

// Config is what a Service is made from.
type Config struct {
	Rules
	Store    store.Store
	Secret   codes.Secret
	Codes    codes.Generator
	Cache    *cache.Links
	Memos    Memos
	Site     *link.Site
	Files    sitefiles.Files
	APIPaths link.APIPaths
	Domains  *domains.Service
	Accounts *accounts.Accounts
	Feed     *changelog.Feed
	Bans     *banlist.Bans
	Limits   *ratelimit.Limits
	Hasher   *password.Hasher
	Audit    *audit.Log
	// Erasers reach what else is kept of links that are erased.
	Erasers []Eraser
	// AfterErasing, if set, is called once a page of an erasure has made its last write.
	AfterErasing func(context.Context)
	// Outbox is nil if writes are to cause no events.
	Outbox *outbox.Outbox
	Log    *slog.Logger
	Now    func() time.Time
}

// Service makes and manages links. It is safe for concurrent use.
type Service struct {
	rules    Rules
	store    store.Store
	codes    codes.Generator
	cache    *cache.Links
	memos    Memos
	site     *link.Site
	files    sitefiles.Files
	apiPaths link.APIPaths
	domains  *domains.Service
	accounts *accounts.Accounts
	feed     *changelog.Feed
	bans     *banlist.Bans
	limits   *ratelimit.Limits
	hasher   *password.Hasher
	audit    *audit.Log
	erasers  []Eraser
	erased   func(context.Context)
	log      *slog.Logger
	now      func() time.Time

	// Created and Reused count the links handed out.
	Created, Reused atomic.Int64

	keys     *codes.Keys
	digester digester
	cursors  cursors
	tracker  *labels.Tracker
	// search is nil on a shared store.
	search *searchIndex
	// announced is the store, for writes that webhooks hear of.
	announced store.Links
	writer    *writer
	making    making
	turns     *runTurns
	totals    *otter.Cache[store.ID, tally.Total]
	// lastStamp is the creation time of the newest link, in microseconds.
	lastStamp atomic.Int64
	// indexed is set if every link can be found by its destination's digest.
	indexed bool
	// campaignsSince is when the store was first served in a format that has campaigns.
	campaignsSince time.Time
}

// indexRecord remembers that some links were made without a digest.
type indexRecord struct {
	Gaps bool `json:"gaps"`
}

// New starts a Service.
func New(ctx context.Context, config Config) (*Service, error) {
	index, err := store.Modify(ctx, config.Store, store.KindSystem, "destinations", func(r *indexRecord) error {
		if r.Gaps || config.Reuse == ReuseAlways {
			return store.ErrUnchanged
		}
		r.Gaps = true
		return nil
	})
	if err != nil {
		return nil, err
	}
	campaignsSince, err := loadCampaignsSince(ctx, config.Store, config.Now())
	if err != nil {
		return nil, err
	}
	cursors, err := newCursors(config.Secret)
	if err != nil {
		return nil, err
	}
	tracker := labels.Track(config.Store)
	if err := config.Feed.Follow(ctx, changelog.Labels, tracker.Refresh); err != nil {
		tracker.Stop()
		return nil, err
	}
	config.Store = tracker
	var search *searchIndex
	if config.Store.Exclusive() {
		search = indexForSearch(config.Store, config.Log)
		config.Store = search
	}
	announced := config.Outbox.Announcing(config.Store)
	return &Service{
		announced: announced,
		search:    search,
		tracker:   tracker,
		cursors:   cursors,
		rules:     config.Rules,
		store:     config.Store,
		codes:     config.Codes,
		cache:     config.Cache,
		memos:     config.Memos,
		site:      config.Site,
		files:     config.Files,
		apiPaths:  config.APIPaths,
		domains:   config.Domains,
		accounts:  config.Accounts,
		feed:      config.Feed,
		bans:      config.Bans,
		limits:    config.Limits,
		hasher:    config.Hasher,
		audit:     config.Audit,
		erasers:   config.Erasers,
		erased:    config.AfterErasing,
		turns:     newRunTurns(),
		log:       config.Log,
		now:       config.Now,
		keys:      codes.NewKeys(config.Secret),
		digester:  digester{salt: config.Secret.Derive("digest")},
		writer:    startWriter(announced, config.Store.Exclusive),
		making:    making{busy: make(map[store.Digest]chan struct{})},
		totals: otter.Must(&otter.Options[store.ID, tally.Total]{
			MaximumSize: 10_000, ExpiryCalculator: otter.ExpiryWriting[store.ID, tally.Total](time.Second),
		}),
		indexed:        !index.Gaps,
		campaignsSince: campaignsSince,
	}, nil
}

// Close waits for the links that are being written.
func (s *Service) Close() {
	s.writer.stop()
	if s.search != nil {
		s.search.halt()
	}
	s.tracker.Stop()
	s.totals.StopAllGoroutines()
}

// stamp returns the time, but never the same one twice running, so that links are
// listed in the order they were made and a retried insert knows its own row.
func (s *Service) stamp() time.Time {
	const smallStep = int64(time.Second / time.Microsecond)
	for {
		last := s.lastStamp.Load()
		next := s.now().UnixMicro()
		// A clock that has been set back by more than a small step was wrong, and is followed.
		if next <= last && last-next < smallStep {
			next = last + 1
		}
		if s.lastStamp.CompareAndSwap(last, next) {
			return time.UnixMicro(next).UTC()
		}
	}
}

func (s *Service) status(l *link.Link) link.Status { return l.Status(s.now(), s.bans.Match(l) != 0) }

func (s *Service) view(l *link.Link, total tally.Total) link.View {
	v := link.View{
		Code:           l.Code,
		ShortURL:       s.site.ShortURL(l.Ref),
		LongURL:        l.LongURL,
		Domain:         l.Domain,
		Channel:        l.Channel,
		Campaign:       l.Campaign,
		UsedVisits:     l.Used,
		HasPassword:    l.PasswordHash != "",
		CreatedAt:      l.CreatedAt,
		Status:         s.status(l),
		Clicks:         total.Clicks,
		Bots:           total.Bots,
		FirstClickAt:   l.FirstClick(total.FirstAt()),
		LastClickAt:    l.LastClick(total.LastAt()),
		ImportedClicks: l.ImportedClicks,
	}
	holder := s.accounts.Holder(l.Owner)
	v.Owner, v.Team, v.RemovedOwnerID = holder.Name, holder.Team, holder.RemovedID
	if v.Status == link.StatusBanned {
		if banned := s.bans.BannedOwner(l); banned != holder.ID {
			v.BannedUser = s.accounts.Name(banned)
		}
	}
	if l.MadeBy() != holder.ID {
		v.Maker = s.accounts.Name(l.MadeBy())
	}
	v.Editable = l.Editable
	v.Scheduled = v.Status == link.StatusScheduled
	v.Show(l.Settings())
	return v
}

// Views shows rows together with their clicks.
func (s *Service) Views(ctx context.Context, rows ...*store.Row) ([]link.View, error) {
	totals, err := s.store.Totals(ctx, store.IDs(rows))
	if err != nil {
		return nil, err
	}
	views := make([]link.View, len(rows))
	for i, r := range rows {
		if i%64 == 63 {
			yield.IfDue()
		}
		views[i] = s.view(&r.Link, totals[i])
	}
	return views, nil
}

// keepDomains is called between storing links and acknowledging them, so that
// none is left on a domain that was removed meanwhile.
func (s *Service) keepDomains(ctx context.Context, hosts []string) error {
	slices.Sort(hosts)
	for _, host := range slices.Compact(hosts) {
		if err := s.domains.Keep(ctx, host); err != nil {
			return err
		}
	}
	return nil
}
