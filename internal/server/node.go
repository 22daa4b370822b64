package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"duan/internal/account"
	"duan/internal/cache"
	"duan/internal/clicks"
	"duan/internal/code"
	"duan/internal/guard"
	"duan/internal/link"
	"duan/internal/redirect"
	"duan/internal/shorten"
	"duan/internal/stats"
	"duan/internal/store"
)

// node is the services of one running server, wired together.
type node struct {
	settings *Settings
	log      *slog.Logger
	now      func() time.Time

	store store.Store
	// filters is the same store, or nil if it has none.
	filters  *cache.Filtered
	secret   code.Secret
	site     *link.Site
	accounts *account.Accounts
	cache    *cache.Links
	clicks   *clicks.Recorder
	links    *shorten.Service
	stats    *stats.Service
	visits   *redirect.Service

	// closers run last to first, so each part outlives those that use it.
	closers []func(context.Context) error
}

func (n *node) onClose(stop func()) {
	n.closers = append(n.closers, func(context.Context) error { stop(); return nil })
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
		for ctx.Err() == nil {
			if err := chore(ctx); err != nil && ctx.Err() == nil {
				n.log.Warn(name+" failed, and will be tried again", "error", err)
			}
			select {
			case <-time.After(period):
			case <-ctx.Done():
			}
		}
	})
	n.onClose(func() { stop(); running.Wait() })
}

func (n *node) openStore(ctx context.Context) (err error) {
	n.store, err = OpenStore(ctx, cmp.Or(n.settings.Store, "sqlite:"+filepath.Join(n.settings.Data, "duan.db")))
	if err != nil {
		return err
	}
	if n.store.Exclusive() {
		n.filters = cache.Filter(n.store, int64(n.settings.FilterSize), n.log)
		n.store = n.filters
	}
	n.closers = append(n.closers, func(context.Context) error { return n.store.Close() })
	n.secret, err = code.LoadSecret(ctx, n.store)
	return err
}

// start makes the services, once the store is open and the site is known.
func (n *node) start(ctx context.Context) error {
	for _, step := range []func(context.Context) error{n.startAccounts, n.startClicks, n.startVisits, n.startLinks, n.startStats} {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (n *node) startAccounts(ctx context.Context) (err error) {
	n.accounts, err = account.Open(ctx, n.store, n.settings.AdminKey, n.now)
	return err
}

func (n *node) startClicks(context.Context) (err error) {
	n.clicks, err = clicks.Start(clicks.Config{
		Folder: filepath.Join(n.settings.Data, "journal"), JournalSize: int64(n.settings.JournalSize),
		Counts: n.store, Log: n.log, Now: n.now,
	})
	if err == nil {
		n.closers = append(n.closers, n.clicks.Close)
	}
	return err
}

// memoSize is the share of --cache-size that remembers requests for reuse.
func (n *node) memoSize() uint64 {
	if n.settings.Reuse == shorten.ReuseRecent {
		return uint64(n.settings.CacheSize) / 2
	}
	return uint64(n.settings.CacheSize) / 16
}

func (n *node) startVisits(context.Context) error {
	keys := code.NewKeys(n.secret)
	n.cache = cache.NewLinks(uint64(n.settings.CacheSize)-n.memoSize(), func(ctx context.Context, ref link.Ref) (*store.Row, error) {
		return n.store.Get(ctx, keys.ID(ref))
	})
	n.onClose(n.cache.Close)
	home, err := n.settings.homeURL()
	if err != nil {
		return err
	}
	classifier, err := clicks.NewClassifier(n.settings.GeoIP)
	if err != nil {
		return fmt.Errorf("--geoip: %w", err)
	}
	proxies, err := guard.ParseProxies(n.settings.TrustedProxies)
	n.visits = redirect.New(redirect.Config{
		Site: n.site, Cache: n.cache, Store: n.store, Clicks: n.clicks, HomeURL: home,
		Classifier: classifier, Proxies: proxies, CountryHeader: http.CanonicalHeaderKey(n.settings.CountryHeader),
		Mistyped: n.settings.Mistyped(n.secret), Log: n.log, Now: n.now,
	})
	return err
}

func (n *node) startStats(context.Context) error {
	n.stats = &stats.Service{Store: n.store, Links: n.links, Now: n.now}
	n.every(time.Hour, "merging old statistics", n.stats.MergeOld)
	return nil
}

func (n *node) startLinks(ctx context.Context) error {
	s := n.settings
	leaser, err := code.NewStoreLeaser(ctx, n.store, s.OwnStripe())
	if err != nil {
		return err
	}
	codes, err := code.New(s.Options, code.Parts{Secret: n.secret, Records: n.store, Leaser: leaser, Now: n.now})
	if err != nil {
		return err
	}
	n.closers = append(n.closers, func(ctx context.Context) error {
		if err := codes.Close(ctx); err != nil {
			n.log.Warn("unused codes could not be handed back, and are skipped", "error", err)
		}
		return nil
	})
	memos := cache.NewReuse(n.memoSize(), s.ReuseWindow, n.now)
	n.onClose(memos.Close)
	schemes, err := link.NewSchemes(s.Schemes)
	if err != nil {
		return err
	}
	n.links, err = shorten.New(ctx, shorten.Config{
		Rules: shorten.Rules{Schemes: schemes, Redirect: s.Redirect, Reuse: s.Reuse, Mutable: s.MutableLinks},
		Store: n.store, Secret: n.secret, Codes: codes, Cache: n.cache, Memos: memos,
		Site: n.site, Accounts: n.accounts, Log: n.log, Now: n.now,
	})
	if err == nil {
		n.onClose(n.links.Close)
	}
	return err
}
