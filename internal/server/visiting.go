package server

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"duan/internal/lib/clientip"
	"duan/internal/node/clicks"
	"duan/internal/node/geoip"
	"duan/internal/node/visitor"
	"duan/internal/server/datadir"
	"duan/internal/service/stats"
	"duan/internal/service/visits"
	"duan/internal/store/outbox"
)

const (
	// renewalTimeout lets a node whose store hangs go on changing its own keys.
	renewalTimeout = 30 * time.Second
	// sqliteReserve is the disk that the journal leaves SQLite, which needs room to take the clicks in.
	sqliteReserve = 64 << 20
)

// visiting is the parts that answer visits and count them.
type visiting struct {
	zone       *stats.Zone
	clicks     *clicks.Recorder
	visits     *visits.Service
	forwarders *clientip.Sampler
	// places is nil without --geoip.
	places *geoip.DB
}

func startVisiting(ctx context.Context, b base, access *access, admin *admin, events *events) (_ *visiting, err error) {
	s, v := b.settings, new(visiting)
	if v.zone, err = stats.OpenZone(ctx, b.store, s.StatsZone, access.audit, b.now); err != nil {
		return nil, err
	}
	if v.clicks, err = startClicks(ctx, b, v.zone, events); err != nil {
		return nil, err
	}
	if v.places, err = openPlaces(b); err != nil {
		return nil, err
	}
	ignored, err := clientip.ParseNetworks(s.IgnoreNetworks)
	if err != nil {
		return nil, err
	}
	classifier := visitor.NewClassifier(visitor.Config{
		Places: v.places, Ignored: ignored, NoScanners: s.Scanners == "off", Now: b.now,
	})
	headers := visits.PlaceHeaders{
		Country: http.CanonicalHeaderKey(s.CountryHeader), Region: http.CanonicalHeaderKey(s.RegionHeader),
	}
	clickIDs, err := newClickIDs(b)
	if err != nil {
		return nil, err
	}
	v.forwarders = &clientip.Sampler{Proxies: access.proxies}
	b.every(time.Second, "sampling visits", func(context.Context) error { v.forwarders.Refill(); return nil })
	v.visits = visits.New(visits.Config{
		Site: b.site.Site, Cache: b.cache, Store: b.store, Clicks: v.clicks, Files: b.site.files,
		HomeURL: b.site.landing.HomeURL, NotFoundURL: b.site.landing.NotFoundURL, Landing: admin.domains.Landing,
		Classifier: classifier, Proxies: access.proxies, Forwarders: v.forwarders, PlaceHeaders: headers,
		Bans: access.bans, Limits: access.limits, Hasher: access.hasher, Reports: admin.reports, Forms: access.forms,
		SliceKey: b.secret.Derive("slices"), ClickIDs: clickIDs, Mistyped: s.Mistyped(b.secret), Log: b.log, Now: b.now,
	})
	logHiddenFiles(ctx, b.log, v.visits)
	return v, nil
}

func openPlaces(b base) (*geoip.DB, error) {
	if b.settings.GeoIP == "" {
		return nil, nil
	}
	places, err := geoip.Open(b.settings.GeoIP)
	if err != nil {
		return nil, fmt.Errorf("--geoip: %w", err)
	}
	b.background(func(ctx context.Context) {
		_ = places.ReadNames(ctx) // It fails only when the node stops.
	})
	return places, nil
}

func startClicks(ctx context.Context, b base, zone *stats.Zone, events *events) (*clicks.Recorder, error) {
	keys, err := startVisitorKeys(ctx, b, zone)
	if err != nil {
		return nil, err
	}
	config := clicks.Config{
		Folder: datadir.JournalPath(b.settings.Data), JournalSize: int64(b.settings.JournalSize),
		Counts: b.store, Keys: keys, Log: b.log, Now: b.now,
		Links: &clicks.Links{GetMany: b.store.GetMany, RestoredAt: b.guard.RestoredAt},
		Singles: &clicks.Singles{
			Log:     events.clickLog,
			Keep:    time.Duration(b.settings.KeepClicks),
			Awaited: func() bool { return events.hooks.Awaits(outbox.LinkClicked) },
		},
	}
	if b.store.Exclusive() {
		config.DiskReserve = sqliteReserve
	}
	recorder, err := clicks.Start(config)
	if err == nil {
		b.closers = append(b.closers, recorder.Close)
	}
	return recorder, err
}

// startVisitorKeys returns the keys for counting visitors. It keeps them and their zone up to date.
func startVisitorKeys(ctx context.Context, b base, zone *stats.Zone) (*visitor.Keys, error) {
	keys := visitor.NewKeys(b.store, b.now)
	renew := func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, renewalTimeout)
		defer cancel()
		err := zone.Refresh(ctx)
		return errors.Join(err, keys.Renew(ctx, zone.Location()))
	}
	if err := renew(ctx); err != nil {
		return nil, err
	}
	b.every(10*time.Second, "renewing the keys for counting visitors", renew)
	return keys, nil
}

// logHiddenFiles only informs, so it may neither stop the start nor hold it up for long.
func logHiddenFiles(ctx context.Context, log *slog.Logger, visits *visits.Service) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	if err := visits.LogHiddenFiles(ctx); err != nil {
		log.Warn("not every site file was checked for an older link with its name", "error", err)
	}
}
