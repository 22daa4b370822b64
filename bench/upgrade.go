package main

import (
	"context"
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"os"
	"time"
)

var olderFlag = flag.String("older", "", "a built duan of an earlier format, for upgrade")

// upgrade is the scenario that starts on stores which -older has filled.
func upgrade(ctx context.Context, r rig) (found report, err error) {
	if *olderFlag == "" {
		return found, errors.New("name the older binary with -older")
	}
	old := r
	old.binary = *olderFlag
	for _, n := range r.sizes {
		taken, err := upgradeSQLite(ctx, old, r.binary, n, &found)
		if err != nil {
			return found, fmt.Errorf("%d links: %w", n, err)
		}
		found.note("SQLite, %d links: %s", n, taken)
	}
	shared, err := onEach(func(ctx context.Context, in installation) (string, error) {
		links, err := in.seed(ctx, r.links)
		if err != nil {
			return "", err
		}
		client.CloseIdleConnections()
		if err := in.stop(); err != nil {
			return "", err
		}
		in.rig.binary = r.binary
		taken, err := timeFirstRedirect(ctx, in.duan, links[:min(len(links), upgradeSample)])
		return fmt.Sprintf("%d links: %s", len(links), taken), err
	}, "")(ctx, old)
	found.notes = append(found.notes, shared.notes...)
	if err == nil {
		found.checked = "A sample of the links led to their destinations."
	}
	return found, err
}

const upgradeSample = 1000

// upgradeSQLite works on a copy, so that a store in -keep stays in the old format.
func upgradeSQLite(ctx context.Context, old rig, binary string, n int, found *report) (string, error) {
	filled, err := newStock(ctx, old, n, found)
	if err != nil {
		return "", err
	}
	addresses, err := freeAddresses(2)
	if err != nil {
		return "", err
	}
	d := &duan{rig: old, key: rand.Text(), addresses: addresses}
	d.rig.binary = binary
	d.rig.dir = old.path(fmt.Sprint("upgraded-", n))
	if err := os.CopyFS(d.rig.path("data"), os.DirFS(filled.rig.path("data"))); err != nil {
		return "", err
	}
	// Otherwise the migration's commit would wait for the whole copy to reach the disk.
	if err := syncFile(d.storeFile()); err != nil {
		return "", err
	}
	return timeFirstRedirect(ctx, d, filled.sample(upgradeSample))
}

func syncFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// timeFirstRedirect starts a server, visits some links, and ends it.
func timeFirstRedirect(ctx context.Context, d *duan, links []made) (string, error) {
	start := time.Now()
	if err := d.start(ctx); err != nil {
		return "", err
	}
	defer d.close()
	if err := visitAll(ctx, d.origin(mainListener), links[len(links)-1:]); err != nil {
		return "", err
	}
	taken := fmt.Sprintf("first redirect %.2f s after the start", time.Since(start).Seconds())
	return taken, visitAll(ctx, d.origin(mainListener), links)
}
