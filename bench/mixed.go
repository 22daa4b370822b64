package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
)

// gauge is something that must level off.
type gauge struct {
	name string
	// unit divides the readings, and allowance is the growth that means nothing.
	unit, allowance int64
	read            func(context.Context, *duan) (int64, error)
}

func metricGauge(series string) func(context.Context, *duan) (int64, error) {
	return func(ctx context.Context, d *duan) (int64, error) { return d.metric(ctx, series) }
}

var gauges = []gauge{
	{"Memory, MB", 1e6, 0, metricGauge("process_resident_memory_bytes")},
	{"Goroutines", 1, 16, metricGauge("go_goroutines")},
	{"Open files", 1, 4, metricGauge("process_open_fds")},
	{"WAL, MB", 1e6, 0, func(_ context.Context, d *duan) (int64, error) { return fileSize(d.storeFile() + "-wal"), nil }},
	{"Click journal, kB", 1e3, 1e6, metricGauge(backlogMetric)},
}

// spreadPlan is how many evenly spread visits are planned.
const spreadPlan = 1 << 21

// downloadPause is the rest between two exports, and between two backups.
const downloadPause = time.Minute

// mixed is the scenario in which visits and creates arrive at fixed rates, on a
// store of the first of -sizes, while exports and backups follow one another.
func mixed(ctx context.Context, r rig) (found report, err error) {
	s, err := newStock(ctx, r, r.sizes[0], &found)
	if err != nil {
		return found, err
	}
	d, err := startDuan(ctx, s.rig)
	if err != nil {
		return found, err
	}
	defer d.close()
	tenth, address := max(r.rate/visitsALink, 1), d.addresses[mainListener]
	popular := visitStream(r, address, s.sample(r.links))
	popular.rate = max(r.rate-tenth, 1)
	spread := streamOf(r, address, drawVisits(r, spreadPlan, func() made { return s.link(rand.IntN(s.links())) }))
	spread.rate = tenth
	streams := []stream{popular, spread, createStream(d, tenth, int(time.Now().UnixMilli()))}
	routes := []string{"/export", "/backup"}

	sent, downloads, levels := make([]streamed, len(streams)), make([]delays, len(routes)), make([]peaks, len(gauges))
	group, running := errgroup.WithContext(ctx)
	for i, s := range streams {
		group.Go(func() (err error) { sent[i], err = s.run(running, r.mixed); return err })
	}
	for i, route := range routes {
		group.Go(func() (err error) { downloads[i], err = keepDownloading(running, d, route, r.mixed); return err })
	}
	for i, g := range gauges {
		group.Go(func() (err error) {
			levels[i], err = watch(r.mixed, func() (int64, error) { return g.read(running, d) })
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return found, d.Failure(err.Error())
	}
	for i, name := range []string{"Visits to popular links", "Visits spread evenly", "Creates"} {
		found.note("%s: %v.", name, sent[i])
	}
	found.headline = fmt.Sprintf("%.0f visits a second, p99 %v", sent[0].rate()+sent[1].rate(), sent[0].latencies.percentile(99))
	for i, route := range routes {
		found.note("%s, %d times: %v.", route, len(downloads[i]), downloads[i])
	}
	found.note("Peaks in each %v:", r.mixed/parts)
	for i, g := range gauges {
		found.note("  %-18s %s: %s", g.name, levels[i].in(g.unit), levels[i].verdict(g.allowance))
	}
	found.checked = "Every answer was 200, 201 or 302, and the store took every click."
	return found, errors.Join(d.await(ctx, backlogMetric, 0, patience), d.await(ctx, lostMetric, 0, 0), d.stop())
}

func keepDownloading(ctx context.Context, d *duan, route string, length time.Duration) (took delays, err error) {
	for end := time.Now().Add(length); time.Now().Before(end) && ctx.Err() == nil; time.Sleep(min(downloadPause, time.Until(end))) {
		start := time.Now()
		if err := download(ctx, d, route); err != nil {
			return nil, fmt.Errorf("%s: %w", route, err)
		}
		took = append(took, time.Since(start))
	}
	slices.Sort(took)
	return took, ctx.Err()
}

func download(ctx context.Context, d *duan, route string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, d.origin(mainListener)+"/api/v1"+route, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+d.key)
	response, err := client.Transport.RoundTrip(request) // without the client's timeout
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return errors.New(response.Status)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}
