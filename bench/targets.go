package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"
)

var onlyFlag = flag.String("only", "", "rows of visits or targets, with commas between (default: all)")

// target is a row of the table of speeds. Its scenario gives the figure as its headline.
type target struct {
	name, about, goal string
	run               func(context.Context, rig) (report, error)
}

var allTargets = []target{
	{"singles", "Single creates in the largest of -sizes", "12,000 a second", singlesTarget},
	{"latency", "Visits' p99 at the design load, SQLite, two cores", "5 ms", latencyTarget},
	{"postgres", "Cached visits' p99 at the design load, PostgreSQL", "10 ms", design},
	{"export", "The design load beside an export and a backup", "visits keep up", mixed},
	{"search", "The oldest link by a rare word, among -rows", "0.5 s", searchTarget},
	{"tag", "A year of a tag on -links", "300 ms", tagTarget},
	{"slow", "10,000 slow clients", "250 MB", slowClientsTarget},
}

// targets is the scenario that prints the table of further speeds.
func targets(ctx context.Context, r rig) (report, error) { return targetTable(ctx, r, allTargets) }

// targetTable measures some rows for -binary and for any -beside. The two take each row in turn.
func targetTable(ctx context.Context, r rig, rows []target) (found report, err error) {
	if r.keep == "" {
		r.keep = r.dir
	}
	binaries := []rig{r.forBinary("duan", r.binary)}
	if r.beside != "" {
		binaries = append(binaries, r.forBinary("beside", r.beside))
	}
	chosen, err := chosenTargets(rows)
	if err != nil {
		return found, err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join([]string{"", "Target", "duan", "-beside"}[:2+len(binaries)], "\t"))
	for _, t := range chosen {
		cells := []string{t.about, t.goal}
		for _, own := range binaries {
			figure, failure := measureTarget(ctx, t, own)
			cells, err = append(cells, figure), errors.Join(err, failure)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	err = errors.Join(err, table.Flush())
	found.note("%s", text.String())
	return found, err
}

func chosenTargets(rows []target) ([]target, error) {
	if *onlyFlag == "" {
		return rows, nil
	}
	var chosen []target
	for name := range strings.SplitSeq(*onlyFlag, ",") {
		i := slices.IndexFunc(rows, func(t target) bool { return t.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only: there is no row %q", name)
		}
		chosen = append(chosen, rows[i])
	}
	return chosen, nil
}

// measureTarget runs one row with one binary, and prints its details.
func measureTarget(ctx context.Context, t target, r rig) (figure string, err error) {
	log.Printf("%s, with %s", t.about, r.name)
	// Beside the scenario's folder, since install looks two folders up for a shared one.
	r.dir = filepath.Dir(r.dir) + "-" + r.name + "-" + t.name
	if err := os.Mkdir(r.dir, 0o700); err != nil {
		return "failed", err
	}
	found, err := t.run(ctx, r)
	err = errors.Join(err, found.print(os.Stderr, scenario{name: r.name, about: t.about}, r))
	if err != nil {
		return "failed", fmt.Errorf("%s, with %s: %w", t.name, r.name, err)
	}
	return found.headline, nil
}

// onLargest passes work an idle server on a copy of the largest store, in which no link has a click.
// -beside fills that store if there is one, since it could not open a later format.
func onLargest(ctx context.Context, r rig, work func(*duan, stock, *report) error) (found report, err error) {
	filler := r
	filler.binary = cmp.Or(r.beside, r.binary)
	s, err := newStock(ctx, filler, slices.Max(r.sizes), &found)
	if err != nil {
		return found, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(r.path("data"))) }()
	if err := os.CopyFS(r.path("data"), os.DirFS(s.rig.path("data"))); err != nil {
		return found, err
	}
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	if _, err := d.settle(ctx); err != nil {
		return found, err
	}
	err = work(d, s, &found)
	return found, errors.Join(err, d.stop())
}

func singlesTarget(ctx context.Context, r rig) (report, error) {
	return onLargest(ctx, r, func(d *duan, _ stock, found *report) (err error) {
		if found.duan, err = createRounds(ctx, d); err == nil {
			found.headline = fmt.Sprintf("%.0f a second", median(found.duan, round.rate))
		}
		return err
	})
}

func latencyTarget(ctx context.Context, r rig) (report, error) {
	r.serverCore += "," + r.clientCore
	return warmed(mainListener, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
		visited, created, err := visitAndCreate(ctx, d, links, time.Duration(r.rounds*r.seconds)*time.Second)
		if err != nil {
			return 0, err
		}
		found.note("Visits: %v.\nCreates: %v.", visited, created)
		found.headline = visited.latencies.percentile(99).String()
		return visited.requests(), nil
	})(ctx, r)
}

func searchTarget(ctx context.Context, r rig) (report, error) {
	r.links = r.rows
	return dashboard(ctx, r)
}
