package server

import (
	"context"
	"math"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"duan/internal/service/visits"
)

// registry reads the services' own counters when it is scraped. No label comes
// from a request.
type registry struct {
	*prometheus.Registry
}

func (m registry) counter(name, help string, labels prometheus.Labels, read func() int64) {
	options := prometheus.CounterOpts{Namespace: "duan", Name: name, Help: help, ConstLabels: labels}
	m.MustRegister(prometheus.NewCounterFunc(options, func() float64 { return float64(read()) }))
}

func (m registry) gauge(name, help string, read func() int64) {
	options := prometheus.GaugeOpts{Namespace: "duan", Name: name, Help: help}
	m.MustRegister(prometheus.NewGaugeFunc(options, func() float64 { return float64(read()) }))
}

func (m registry) flag(name, help string, read func() bool) {
	m.gauge(name, help, func() int64 {
		if read() {
			return 1
		}
		return 0
	})
}

// apiStatuses are those that an alert may watch.
var apiStatuses = []int{200, 201, 204, 400, 401, 403, 404, 409, 410, 413, 422, 429, 500, 501, 503}

// measure returns api, timed and counted, and the handler that shows the metrics.
func (n *node) measure(api http.Handler) (measured, scrape http.Handler) {
	m := registry{prometheus.NewRegistry()}
	m.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	for _, status := range visits.Statuses {
		m.counter("visits_total", "Visits, by the status that they were answered with.",
			prometheus.Labels{"status": strconv.Itoa(status)}, func() int64 { return n.visiting.visits.Answered(status) })
	}
	m.counter("links_created_total", "New links acknowledged.", nil, n.linking.links.Created.Load)
	m.counter("links_reused_total", "Creates answered with an existing link.", nil, n.linking.links.Reused.Load)
	m.counter("cache_loads_total", "Look-ups that the local cache could not answer.", nil, n.cache.Loads.Load)
	m.gauge("cache_bytes", "Estimated size of the local cache.", func() int64 { return int64(n.cache.Size()) })
	m.gauge("bans", "Bans in force.", n.access.bans.Count)
	m.counter("clicks_recorded_total", "Clicks by people and bots.", nil, n.visiting.clicks.Recorded.Load)
	m.counter("clicks_lost_total", "Clicks that neither the journal nor the store could take.", nil, n.visiting.clicks.Lost.Load)
	m.gauge("click_journal_bytes", "Clicks that wait for the store.", n.visiting.clicks.Backlog)
	const tries = "Tries of deliveries to admins' webhooks by this node, by their result."
	m.counter("webhook_tries_total", tries, prometheus.Labels{"result": "delivered"}, n.reading.webhooks.Delivered.Load)
	m.counter("webhook_tries_total", tries, prometheus.Labels{"result": "failed"}, n.reading.webhooks.Failed.Load)
	m.counter("webhook_events_dropped_total", "Events for admins' webhooks given up as too old or too many.", nil, n.reading.webhooks.Dropped.Load)
	if f := n.sqlite; f != nil {
		const help = "Look-ups of codes, aliases and digests, by whether the Bloom filters answered or the store did."
		m.counter("filter_lookups_total", help, prometheus.Labels{"by": "filter"}, f.Spared.Load)
		m.counter("filter_lookups_total", help, prometheus.Labels{"by": "store"}, f.Passed.Load)
		m.gauge("filter_bytes", "Size of the Bloom filters.", f.Size)
		m.flag("filter_built", "1 once the Bloom filters have read every link.", f.Built)
		m.flag("filter_outgrown", "1 if a Bloom filter has passed --filter-size, and is bypassed.", f.Outgrown)
	}
	if b := n.upkeep.schedule; b != nil {
		m.gauge("last_backup_timestamp_seconds", "When the last good scheduled backup was begun, or 0.", b.Last)
		m.counter("backup_failures_total", "Scheduled backups that failed.", nil, b.Failures)
	}
	m.gauge("changes_behind_seconds", "Time since this node last read the log of changes, or 0 on SQLite.",
		func() int64 { return int64(n.behind().Seconds()) })
	if n.redis != nil {
		m.counter("redis_failures_total", "Calls to Redis that failed.", nil, n.redis.Failures.Load)
	}
	if n.redisLinks != nil {
		m.counter("redis_link_hits_total", "Look-ups of links that Redis answered.", nil, n.redisLinks.Hits.Load)
	}
	n.measureUpkeep(m)

	calls := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Namespace: "duan", Name: "api_seconds", Help: "Time taken by API calls, by status.",
		Buckets: []float64{.001, .005, .025, .1, .5, 2.5, 10},
	}, []string{"code"})
	// A series that first appears with its first event is missed by increase().
	for _, status := range apiStatuses {
		calls.WithLabelValues(strconv.Itoa(status))
	}
	m.MustRegister(calls)
	return promhttp.InstrumentHandlerDuration(calls, api), promhttp.HandlerFor(m, promhttp.HandlerOpts{})
}

// measureUpkeep adds the version, the certificates' expiry and the webhooks' backlog.
func (n *node) measureUpkeep(m registry) {
	m.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Namespace: "duan", Name: "build_info", Help: "Always 1. The labels name this build.",
		ConstLabels: prometheus.Labels{"version": n.settings.Release, "commit": n.settings.Commit},
	}, func() float64 { return 1 }))
	m.gauge("certificate_expiry_timestamp_seconds", "When the first of the certificates in use expires, or 0.",
		func() int64 { return max(0, n.upkeep.checks.FirstExpiry().Unix()) })
	m.MustRegister(prometheus.NewGaugeFunc(prometheus.GaugeOpts{
		Namespace: "duan", Name: "webhook_events_waiting",
		Help: "Events that wait for admins' webhooks, in the whole service. NaN while the store cannot say.",
	}, n.webhookBacklog))
}

// webhookBacklog is the one metric that asks the store, so it must not hold up the others for long.
func (n *node) webhookBacklog() float64 {
	if n.cutOff() {
		return math.NaN()
	}
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	waiting, err := n.upkeep.checks.WebhookBacklog(ctx, n.access.accounts.OldestAdmin())
	if err != nil {
		return math.NaN()
	}
	return float64(waiting)
}
