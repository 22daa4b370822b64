package stats_test

import (
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/node/visitor"
	"duan/internal/service/stats"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// crowd draws visitors by Zipf's law from 1,000 sources and 200 countries, which
// is enough to fill the stored breakdowns.
func crowd() []visitor.Visitor {
	random := rand.New(rand.NewPCG(1, 1))
	zipf := func(prefix string, n uint64) string {
		return fmt.Sprint(prefix, rand.NewZipf(random, 1.01, 1, n-1).Uint64())
	}
	visitors := make([]visitor.Visitor, 100_003)
	for i := range visitors {
		visitors[i] = visitor.Visitor{Values: tally.Values{
			tally.Source: zipf("news.example", 1000), tally.Country: zipf("c", 200),
			tally.Device: zipf("device", 3), tally.Browser: zipf("browser", 20), tally.System: zipf("system", 6),
		}}
		binary.BigEndian.PutUint32(visitors[i].Identity[:], uint32(i))
	}
	return visitors
}

// yearOf spreads n clicks evenly over the last 365 days, and over the links in turn.
func (w *world) yearOf(n int, rows []*store.Row) {
	visitors, start := crowd(), today.Add(-364*day)
	for i := range n {
		w.click(start.Add(364*day/time.Duration(n)*time.Duration(i)), rows[i*len(rows)/n], visitors[i%len(visitors)])
		if i%250_000 == 0 {
			w.settle()
		}
	}
	w.settle()
	must(w.t, w.MergeOld(w.t.Context()))
}

var year = stats.Period{From: "366d", Zone: "Asia/Kolkata"}

func benchmarkReport(b *testing.B, name string, want int64, ask func() (stats.Report, error)) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			if r, err := ask(); err != nil || r.Clicks != want {
				b.Fatalf("%d clicks, %v; want %d", r.Clicks, err, want)
			}
		}
	})
}

func BenchmarkYearOfALink(b *testing.B) {
	w, row := oneLink(b)
	w.yearOf(10_000_000, []*store.Row{row})
	benchmarkReport(b, "link", 10_000_000, func() (stats.Report, error) { return w.OfLink(b.Context(), admin, row.Ref, year) })
}

func BenchmarkYearOfManyLinks(b *testing.B) {
	w := newWorld(b, today)
	requests := make([]link.Request, 100_000)
	for i := range requests {
		requests[i] = link.Request{LongURL: fmt.Sprint("https://example.com/", i), Channel: "sms", Settings: link.Settings{Tags: []string{"spring"}}}
	}
	w.yearOf(2_000_000, w.create(admin, requests...))
	channel, tag := link.Filter{Channel: "sms"}, link.Filter{Tag: "spring"}
	benchmarkReport(b, "channel", 2_000_000, func() (stats.Report, error) { return w.OfGroup(b.Context(), admin, channel, year) })
	benchmarkReport(b, "tag", 2_000_000, func() (stats.Report, error) { return w.OfGroup(b.Context(), admin, tag, year) })
	b.Run("top", func(b *testing.B) {
		for b.Loop() {
			if r, err := w.Top(b.Context(), admin, channel, year, 10); err != nil || len(r.Links) != 10 {
				b.Fatalf("%d links, %v", len(r.Links), err)
			}
		}
	})
}

func BenchmarkFilteredMonthOfACampaign(b *testing.B) {
	const clicks, month = 1_000_000, 30 * day
	w := newWorld(b, today)
	requests := make([]link.Request, 100_000)
	for i := range requests {
		requests[i] = link.Request{LongURL: fmt.Sprint("https://example.com/", i), Channel: []string{"sms", "mail"}[i%2], Campaign: "spring"}
	}
	rows, visitors := w.create(admin, requests...), crowd()
	for i := range clicks {
		w.click(today.Add(month/clicks*time.Duration(i)-month), rows[i%len(rows)], visitors[i%len(visitors)])
		if i%250_000 == 0 {
			w.settle()
		}
	}
	w.settle()
	period := stats.Period{From: "31d", Interval: stats.Hour, Only: stats.Filter{tally.Country: "c1", tally.Browser: "browser0"}}
	for b.Loop() {
		r, err := w.OfGroup(b.Context(), admin, link.Filter{Campaign: "spring"}, period)
		if err != nil || r.Clicks == 0 {
			b.Fatalf("%d clicks, %v", r.Clicks, err)
		}
		b.ReportMetric(float64(r.Untold), "untold")
	}
}

// The heap that is reported is all that the process has ever asked the system
// for, so this benchmark is to be run alone.
func BenchmarkAMillionReferrers(b *testing.B) {
	for b.Loop() {
		w, row := oneLink(b)
		for i := range 1_000_000 {
			w.click(today, row, person(fmt.Sprintf("spam%d.example", i)))
			if i%250_000 == 0 {
				w.settle()
			}
		}
		w.settle()
		r, err := w.OfLink(b.Context(), admin, row.Ref, stats.Period{})
		if err != nil || r.Clicks != 1_000_000 {
			b.Fatalf("%d clicks, %v", r.Clicks, err)
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		must(b, w.Store.Close())
		file, err := os.Stat(filepath.Join(w.folder, "duan.db"))
		must(b, err)
		b.ReportMetric(float64(memory.HeapSys)/1e6, "heap-MB")
		b.ReportMetric(float64(file.Size())/1e3, "store-kB")
		b.ReportMetric(float64(len(r.Shares[tally.Source])), "sources")
	}
}
