package main

import (
	"context"
	"database/sql"
	"errors"
	"time"

	_ "modernc.org/sqlite" // to take the store's lock
)

// outage is the scenario in which another process holds SQLite's write lock
// while links are visited at a fixed rate.
var outage = warmed(mainListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
	visits := visitStream(d.rig, d.addresses[mainListener], links)
	var sent streamed
	var before, during, backlog int64
	err := withStoreLocked(ctx, d, func() error {
		var errs [4]error
		before, errs[0] = d.PeakMemory()
		sent, errs[1] = visits.run(ctx, d.rig.outage)
		during, errs[2] = d.PeakMemory()
		backlog, errs[3] = d.metric(ctx, backlogMetric)
		return errors.Join(errs[:]...)
	})
	if err != nil {
		return 0, err
	}
	found.note("Visits: %v.", sent)
	received, returned := int64(len(links))+sent.requests(), time.Now()
	if err := awaitClicks(ctx, d, received); err != nil {
		return 0, err
	}
	found.note("The journal held %.0f MB, and was in the store %.1f s after its return.", megabytes(backlog), time.Since(returned).Seconds())
	after, err := d.PeakMemory()
	if err != nil {
		return 0, err
	}
	found.note("Peak memory: %.0f MB before, %.0f MB during, %.0f MB after catching up.", megabytes(before), megabytes(during), megabytes(after))
	return sent.requests(), nil
})

func withStoreLocked(ctx context.Context, d *duan, work func() error) error {
	db, err := sql.Open("sqlite", d.storeFile()+"?mode=rw&_txlock=immediate&_pragma=busy_timeout(60000)")
	if err != nil {
		return err
	}
	defer db.Close()
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	return errors.Join(work(), tx.Rollback())
}

func awaitClicks(ctx context.Context, d *duan, want int64) error {
	for start := time.Now(); time.Since(start) < patience; time.Sleep(probePause) {
		if got, err := d.clicks(ctx, "/stats"); err != nil || got >= want {
			return err
		}
	}
	return d.Failure("did not catch up")
}
