package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"time"
)

// listener is one of duan's two ports.
type listener int

const (
	mainListener listener = iota
	publicListener
)

// duan is a running server with a store of its own.
type duan struct {
	*process
	rig rig
	key string
	// addresses are indexed by listener.
	addresses []string
	// fields is more JSON for each link that is seeded, with a comma in front. The default is campaignFields.
	fields string
}

func startDuan(ctx context.Context, r rig) (*duan, error) {
	addresses, err := freeAddresses(2)
	if err != nil {
		return nil, err
	}
	d := &duan{rig: r, key: rand.Text(), addresses: addresses}
	return d, d.start(ctx)
}

func (d *duan) start(ctx context.Context) error {
	args := append([]string{
		"serve", "--data", d.rig.path("data"), "--admin-key", d.key,
		"--listen", d.addresses[mainListener], "--public-listen", d.addresses[publicListener],
	}, d.rig.serveFlags...)
	started, err := startServer(ctx, d.rig, d.rig.name, d.addresses[mainListener], d.rig.binary, args...)
	if err == nil {
		d.process = started
		// A server can rest between two writes of clicks, and look idle meanwhile.
		d.drain = func(ctx context.Context) error { return d.awaitEvery(ctx, time.Second, backlogMetric, 0, 5*patience) }
	}
	return err
}

// stop asks for a clean stop and waits for it.
func (d *duan) stop() error { return d.Stop(syscall.SIGTERM) }

// restart stops cleanly and starts again on the same store.
func (d *duan) restart(ctx context.Context) error {
	client.CloseIdleConnections()
	if err := d.stop(); err != nil {
		return err
	}
	return d.start(ctx)
}

// close ends whichever process is current, so it can be deferred over a restart.
func (d *duan) close() { d.Kill() }

func (d *duan) origin(l listener) string { return d.rig.scheme() + "://" + d.addresses[l] }

// ask sends a request with the admin's key, and expects 200.
func (d *duan) ask(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	_, answer, err := d.call(method, path, body).do(ctx)
	return answer, err
}

// call returns a request by the admin that must get 200.
func (d *duan) call(method, path string, body []byte) call {
	return call{
		method: method,
		url:    d.origin(mainListener) + path,
		header: http.Header{"Authorization": {"Bearer " + d.key}, "Content-Type": {"application/json"}},
		body:   body,
		want:   http.StatusOK,
	}
}

// The metrics that scenarios read. Counters begin again at each start.
const (
	redirectsMetric = `duan_visits_total{status="302"}`
	backlogMetric   = "duan_click_journal_bytes"
	lostMetric      = "duan_clicks_lost_total"
	loadsMetric     = "duan_cache_loads_total"
)

func (d *duan) metric(ctx context.Context, series string) (int64, error) {
	metrics, err := d.ask(ctx, http.MethodGet, "/-/metrics", nil)
	if err != nil {
		return 0, err
	}
	_, text, _ := strings.Cut(string(metrics), "\n"+series+" ")
	var value float64
	if _, err := fmt.Sscan(text, &value); err != nil {
		return 0, fmt.Errorf("reading the metric %s: %w", series, err)
	}
	return int64(value), nil
}

// await fails unless a metric comes to a value within a time.
func (d *duan) await(ctx context.Context, series string, want int64, within time.Duration) error {
	return d.awaitEvery(ctx, probePause, series, want, within)
}

func (d *duan) awaitEvery(ctx context.Context, pause time.Duration, series string, want int64, within time.Duration) error {
	for start := time.Now(); ; time.Sleep(pause) {
		if got, err := d.metric(ctx, series); err != nil || got == want {
			return err
		} else if time.Since(start) > within {
			return d.Failure(fmt.Sprintf("has %s at %d, not %d", series, got, want))
		}
	}
}

// clicks returns the clicks that a path of statistics reports.
func (d *duan) clicks(ctx context.Context, path string) (int64, error) {
	var stats struct{ Clicks int64 }
	body, err := d.ask(ctx, http.MethodGet, "/api/v1"+path, nil)
	if err == nil {
		err = json.Unmarshal(body, &stats)
	}
	return stats.Clicks, err
}

// totals are sums over all the links of a store.
type totals struct {
	links, clicks, bots int64
}

func (d *duan) totals(ctx context.Context) (sum totals, err error) {
	query := url.Values{"limit": {fmt.Sprint(pageSize)}}
	for {
		body, err := d.ask(ctx, http.MethodGet, "/api/v1/links?"+query.Encode(), nil)
		if err != nil {
			return sum, err
		}
		var page struct {
			Links []struct{ Clicks, Bots int64 }
			Next  string
		}
		if err := json.Unmarshal(body, &page); err != nil {
			return sum, err
		}
		for _, l := range page.Links {
			sum.links++
			sum.clicks += l.Clicks
			sum.bots += l.Bots
		}
		if page.Next == "" {
			return sum, nil
		}
		query.Set("cursor", page.Next)
	}
}
