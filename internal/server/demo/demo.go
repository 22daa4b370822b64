// Package demo fills an empty server with a made-up shop's links, clicks and orders, to look around in.
// The same seed gives the same figures, dated back from now.
package demo

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"duan/internal/lib/retry"
	"duan/internal/link"
	"duan/internal/node/clicks"
	"duan/internal/node/visitor"
	"duan/internal/service/accounts"
	"duan/internal/service/conversions"
	"duan/internal/service/links"
	"duan/internal/service/transfer"
	"duan/internal/store"
)

// Options say how much is made up.
type Options struct {
	Customers int    `default:"2000" help:"How many customers the shop has. 150,000 give about a million links and a million clicks."`
	Seed      uint64 `default:"1" help:"Another seed gives other figures."`
}

// Services are those of the server to be filled.
type Services struct {
	Admin       accounts.Actor
	Links       *links.Service
	Transfer    *transfer.Service
	Clicks      *clicks.Recorder
	Conversions *conversions.Service
}

// Zone is where the shop is.
const Zone = "Asia/Shanghai"

type filler struct {
	Services
	Options
	random *rand.Rand
	now    time.Time
	orders []conversions.Request
	// unflushed counts the visits since the recorder was last left to catch up.
	unflushed int
}

// Fill returns once everything is in the store.
func Fill(ctx context.Context, services Services, options Options) error {
	zone, err := time.LoadLocation(Zone)
	if err != nil {
		return err
	}
	f := &filler{Services: services, Options: options, random: rand.New(rand.NewPCG(options.Seed, 0)), now: time.Now().In(zone)}
	if err := f.addPublicLinks(ctx); err != nil {
		return err
	}
	for _, c := range campaigns {
		if err := f.send(ctx, c); err != nil {
			return err
		}
	}
	if err := f.awaitClicks(ctx); err != nil {
		return err
	}
	for some := range slices.Chunk(f.orders, conversions.MaxBatch) {
		if _, err := f.Conversions.Record(ctx, f.Admin, conversions.Batch{Conversions: some}); err != nil {
			return err
		}
	}
	return nil
}

// add stores links, through an import since that can date them back.
func (f *filler) add(ctx context.Context, records []link.Record) error {
	results, err := f.Transfer.Import(ctx, f.Admin, records)
	for i, result := range results {
		if result.Err != nil {
			return fmt.Errorf("adding %s: %w", records[i].Code, result.Err)
		}
	}
	return err
}

func (f *filler) find(ctx context.Context, record *link.Record) (*store.Row, error) {
	const visitsAtOnce = 50_000
	if f.unflushed > visitsAtOnce {
		if err := f.awaitClicks(ctx); err != nil {
			return nil, err
		}
	}
	return f.Links.Find(ctx, f.Admin, link.Ref{Code: record.Code})
}

// visit reports whether the visit has happened by now.
func (f *filler) visit(at time.Time, row *store.Row, who visitor.Visitor) bool {
	if at.After(f.now) {
		return false
	}
	f.Clicks.RecordAt(at, row, &who)
	f.unflushed++
	return true
}

// awaitClicks waits until the journal has been empty for longer than a click takes to reach it.
func (f *filler) awaitClicks(ctx context.Context) error {
	const step, calm = 100 * time.Millisecond, 1200 * time.Millisecond
	for empty := time.Duration(0); empty < calm; empty += step {
		if f.Clicks.Backlog() > 0 {
			empty = 0
		}
		if err := retry.Sleep(ctx, step); err != nil {
			return err
		}
	}
	f.unflushed = 0
	return nil
}

func (f *filler) chance(p float64) bool { return f.random.Float64() < p }

// pick favours the first of some choices.
func pick[T any](f *filler, choices ...T) T {
	for _, choice := range choices {
		if f.chance(0.45) {
			return choice
		}
	}
	return choices[0]
}
