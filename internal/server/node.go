package server

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"duan/internal/lib/clientip"
	"duan/internal/lib/password"
	"duan/internal/lib/qr"
	"duan/internal/link"
	"duan/internal/node/banlist"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/node/clicks"
	"duan/internal/node/codes"
	"duan/internal/node/ratelimit"
	"duan/internal/node/redis"
	"duan/internal/node/sitefiles"
	"duan/internal/service/abuse"
	"duan/internal/service/accounts"
	"duan/internal/service/backup"
	"duan/internal/service/bulk/jobs"
	"duan/internal/service/campaigns"
	"duan/internal/service/certificates"
	"duan/internal/service/domains"
	"duan/internal/service/links"
	"duan/internal/service/shares"
	"duan/internal/service/signon"
	"duan/internal/service/stats"
	"duan/internal/service/visits"
	"duan/internal/service/webhooks"
	"duan/internal/store"
	"duan/internal/store/audit"
	"duan/internal/store/clicklog"
	"duan/internal/store/once"
	"duan/internal/store/outbox"
	"duan/internal/store/storecopy"
)

// node is the services of one running server, wired together.
type node struct {
	settings *Settings
	log      *slog.Logger
	now      func() time.Time

	siteFiles sitefiles.Files
	// qrLogo is nil without --qr-logo.
	qrLogo *qr.Logo

	store store.Store
	// If the node started on SQLite, movable is the same store, and filters the SQLite behind it.
	movable   *storecopy.Movable
	filters   *cache.Filtered
	moving    *backup.Mover
	secret    codes.Secret
	keys      *codes.Keys
	guard     *codes.Guard
	site      *link.Site
	proxies   clientip.Proxies
	feed      *changelog.Feed
	bans      *banlist.Bans
	limits    *ratelimit.Limits
	hasher    *password.Hasher
	audit     *audit.Log
	forms     *once.Results
	abuse     *abuse.Service
	reports   *abuse.Reports
	schemes   link.Schemes
	domains   *domains.Service
	accounts  *accounts.Accounts
	cache     *cache.Links
	reader    *cache.Reader
	clicks    *clicks.Recorder
	links     *links.Service
	stats     *stats.Service
	zone      *stats.Zone
	campaigns *campaigns.Service
	shares    *shares.Service
	jobs      *jobs.Manager

	hooks       *webhooks.Registry
	outbox      *outbox.Outbox
	clickLog    *clicklog.Log
	clickEraser *stats.ClickEraser
	keptClicks  *stats.KeptClicks
	webhooks    *webhooks.Service

	// signOn is nil without --oidc-issuer, and certificates without --auto-https.
	signOn       *signon.Service
	certificates *certificates.Service
	// backups is nil without --backup-dir.
	backups *backup.Schedule
	// dashboardURL is what comes before /-/.
	dashboardURL string
	visits       *visits.Service

	// redis is nil without --redis, and secondLevel also if the node started on SQLite.
	redis       *redis.Redis
	secondLevel *redis.Links
	// outdated is set once the store needs a newer version than this.
	outdated atomic.Bool
	// scrubbed is set while SQLite's files hold nothing that has been erased.
	scrubbed atomic.Bool

	// closers run last to first, so each part outlives those that use it.
	closers []func(context.Context) error
}

func (n *node) onClose(stop func()) {
	n.closers = append(n.closers, func(context.Context) error { stop(); return nil })
}

// atClose runs a last chore, which a stop can do without.
func (n *node) atClose(name string, chore func(context.Context) error) {
	n.closers = append(n.closers, func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
		defer cancel()
		if err := chore(ctx); err != nil {
			n.log.Warn(name+" failed", "error", err)
		}
		return nil
	})
}

func (n *node) close(ctx context.Context) (err error) {
	for _, closer := range slices.Backward(n.closers) {
		err = errors.Join(err, closer(ctx))
	}
	return err
}

// every runs a chore now, and again each time that period has passed since it
// finished, until the node closes.
func (n *node) every(period time.Duration, name string, chore func(context.Context) error) {
	ctx, stop := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() {
		complaint := rate.Sometimes{Interval: 30 * time.Second}
		for ctx.Err() == nil {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				complaint.Do(func() { n.log.Warn(name+" failed, and will be tried again", "error", err) })
			}
			select {
			case <-time.After(period):
			case <-ctx.Done():
			}
		}
	})
	n.onClose(func() { stop(); running.Wait() })
}
