package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// codeLength is that of the default codes.
const codeLength = 7

// stock is a store with many links, and their codes end to end.
type stock struct {
	rig   rig
	codes []byte
}

func (s stock) links() int { return len(s.codes) / codeLength }

func (s stock) link(serial int) made {
	return made{string(s.codes[serial*codeLength:][:codeLength]), serial}
}

// sample returns n links from all over the store.
func (s stock) sample(n int) []made {
	links := make([]made, min(n, s.links()))
	for i := range links {
		links[i] = s.link(i * (s.links() / len(links)))
	}
	return links
}

// spreadLoad visits every link with the same chance.
func (s stock) spreadLoad(r rig, origin string) (load, error) {
	const headerSets = 200_000
	plan, err := planVisits(r, drawVisits(r, headerSets, func() made { return s.link(0) }))
	return load{origin, spreadScript, []string{s.rig.path("codes"), strconv.Itoa(codeLength), plan}}, err
}

// newStock fills a store with n links by the default settings, or finds the one
// that an earlier run left in -keep.
func newStock(ctx context.Context, r rig, n int, found *report) (s stock, err error) {
	if r.keep != "" {
		r.dir = r.keep
	}
	r.dir = r.path(strconv.Itoa(n))
	s.rig = r
	if s.codes, err = os.ReadFile(r.path("codes")); !errors.Is(err, os.ErrNotExist) {
		return s, err
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
		return s, err
	}
	d, err := startDuan(ctx, r)
	if err != nil {
		return s, err
	}
	defer d.close()
	s.codes = make([]byte, n*codeLength)
	start := time.Now()
	err = d.createBatches(ctx, 0, n, func(l made) {
		copy(s.codes[l.serial*codeLength:][:codeLength], l.code)
		if (l.serial+1)%5_000_000 == 0 {
			log.Printf("  %d links after %.0f s", l.serial+1, time.Since(start).Seconds())
		}
	})
	rate := perSecond(n, start)
	if err := errors.Join(err, d.stop()); err != nil {
		return s, err
	}
	size := fileSize(d.storeFile()) + fileSize(d.storeFile()+"-wal")
	found.note("  Filled by batches with --reuse always: %.0f a second, and %d bytes a link beyond its URL.", rate, int(size)/n-len(destination(0)))
	return s, os.WriteFile(r.path("codes"), s.codes, 0o600)
}

// fill is the scenario that only makes the stores, for later runs with -keep.
func fill(ctx context.Context, r rig) (found report, err error) {
	for _, n := range r.sizes {
		found.note("%d links", n)
		if _, err := newStock(ctx, r, n, &found); err != nil {
			return found, fmt.Errorf("%d links: %w", n, err)
		}
	}
	return found, nil
}

func (d *duan) storeFile() string { return filepath.Join(d.rig.path("data"), "duan.db") }

// fileSize is 0 for a file that is not there.
func fileSize(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}
