package main

import (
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

var onlyFlag = flag.String("only", "", "rows of targets, with commas between (default: all)")

// target is a row of the table of speeds. Its scenario gives the figure as its headline.
type target struct {
	name, about, goal string
	run               func(context.Context, rig) (report, error)
}

var allTargets = []target{
	{"cached", "Cached visits, nginx's CPU over duan's", "1.0", cachedTarget},
	{"spread", "Visits spread over the largest of -sizes", "0.2, and 11,600 a second", spreadTarget},
	{"singles", "Single creates in that store", "12,000 a second", singlesTarget},
	{"latency", "Visits' p99 at the design load, SQLite, two cores", "5 ms", latencyTarget},
	{"postgres", "Cached visits' p99 at the design load, PostgreSQL", "10 ms", design},
	{"export", "The design load beside an export and a backup", "visits keep up", mixed},
	{"search", "The oldest link by a rare word, among -rows", "0.5 s", searchTarget},
	{"tag", "A year of a tag on -links", "300 ms", tagTarget},
	{"slow", "10,000 slow clients", "250 MB", slowClientsTarget},
}

// targets is the scenario that prints the table of speeds, for -binary and for any -older.
// The two take each row in turn, each with stores of its own.
func targets(ctx context.Context, r rig) (found report, err error) {
	binaries := []rig{r.forBinary("duan", r.binary)}
	if *olderFlag != "" {
		binaries = append(binaries, r.forBinary("older", *olderFlag))
	}
	chosen, err := chosenTargets()
	if err != nil {
		return found, err
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join([]string{"", "Target", "duan", "-older"}[:2+len(binaries)], "\t"))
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

func chosenTargets() ([]target, error) {
	if *onlyFlag == "" {
		return allTargets, nil
	}
	var chosen []target
	for name := range strings.SplitSeq(*onlyFlag, ",") {
		i := slices.IndexFunc(allTargets, func(t target) bool { return t.name == name })
		if i < 0 {
			return nil, fmt.Errorf("-only: there is no row %q", name)
		}
		chosen = append(chosen, allTargets[i])
	}
	return chosen, nil
}

// measureTarget runs one row with one binary, and prints its details.
func measureTarget(ctx context.Context, t target, r rig) (figure string, err error) {
	log.Printf("%s, with %s", t.about, r.name)
	// Beside the scenario's folder, since install looks two folders up for a shared one.
	r.dir = filepath.Dir(r.dir) + "-" + r.name + "-" + t.name
	if r.keep == "" {
		r.keep = filepath.Dir(r.dir)
	}
	r.keep = filepath.Join(r.keep, r.name)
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

func cachedTarget(ctx context.Context, r rig) (report, error) {
	r.soak = time.Minute
	return soak(ctx, r)
}

// onLargest passes a server on the largest store to work, once it has read its filters.
func onLargest(ctx context.Context, r rig, work func(*duan, stock, *report) error) (found report, err error) {
	s, err := newStock(ctx, r, slices.Max(r.sizes), &found)
	if err != nil {
		return found, err
	}
	d, err := startDuan(ctx, s.rig)
	if err != nil {
		return found, err
	}
	defer d.close()
	if err := d.await(ctx, "duan_filter_built", 1, 30*patience); err != nil {
		return found, err
	}
	if _, err := d.settle(ctx); err != nil {
		return found, err
	}
	if err := readThrough(d.storeFile()); err != nil {
		return found, err
	}
	err = work(d, s, &found)
	return found, errors.Join(err, d.stop())
}

func spreadTarget(ctx context.Context, r rig) (report, error) {
	return onLargest(ctx, r, func(d *duan, s stock, found *report) error {
		before, err := d.clicks(ctx, "/stats")
		if err != nil {
			return err
		}
		c, err := newContest(ctx, d, s.sample(r.links))
		if err != nil {
			return err
		}
		defer c.nginx.Kill()
		visits, err := s.spreadLoad(r, d.origin(mainListener))
		if err != nil {
			return err
		}
		if _, err := c.betweenNginx(ctx, r.soak, visits, found); err != nil {
			return err
		}
		served, err := d.metric(ctx, redirectsMetric)
		if err != nil {
			return err
		}
		after, err := d.clicks(ctx, "/stats")
		found.checked = fmt.Sprintf("%d clicks stored, %d redirects served.", after-before, served)
		if err == nil && after-before != served {
			return errors.New("the counts disagree: " + found.checked)
		}
		return err
	})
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
