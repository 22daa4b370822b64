package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"strings"
	"text/tabwriter"
	"time"
)

var (
	jobScale  = flag.Float64("scale", 1, "what to multiply the sizes in jobs by")
	jobsToRun = flag.String("jobs", "import,bulk,xlsx,member,large,tag,creates", "what jobs measures")
)

// jobRunner times one or more jobs, on a store of its own.
type jobRunner func(context.Context, rig) ([]timing, error)

var jobRunners = map[string]jobRunner{
	"import":  onNewStore(timeImport),
	"bulk":    onNewStore(timeCSV),
	"xlsx":    onNewStore(timeWorkbook),
	"member":  onNewStore(timeMembersSheet),
	"large":   onNewStore(timeLargeStore),
	"tag":     timeTag,
	"creates": timeCreates,
}

// timing is a row of the table of jobs.
type timing struct {
	job, target string
	elapsed     time.Duration
	// cpu is that of the server and of any command. It is 0 if it was not measured.
	cpu time.Duration
}

func scaled(size int) int { return max(10, int(float64(size)**jobScale)) }

// jobs times what users wait for, on two cores, with -binary and any -beside in turn.
func jobs(ctx context.Context, r rig) (found report, err error) {
	r.serverCore += "," + r.clientCore
	r.clientCore = r.serverCore
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "Job\tTarget\tduan\tCPU\tbeside\tCPU\tTimes as fast\tBy CPU")
	for name := range strings.SplitSeq(*jobsToRun, ",") {
		var ours, theirs []timing
		ours, err = runJob(ctx, r.forBinary("duan", r.binary), name)
		if err == nil && r.beside != "" {
			theirs, err = runJob(ctx, r.forBinary("beside", r.beside), name)
		}
		for i, t := range ours {
			cells := []string{t.job, t.target, rounded(t.elapsed), rounded(t.cpu)}
			if i < len(theirs) {
				other := theirs[i]
				cells = append(cells, rounded(other.elapsed), rounded(other.cpu), gain(t.elapsed, other.elapsed), gain(t.cpu, other.cpu))
			}
			fmt.Fprintln(table, strings.Join(cells, "\t"))
		}
		if err != nil {
			break
		}
	}
	err = errors.Join(err, table.Flush())
	found.note("%s", text.String())
	if err == nil {
		found.checked = "Every job gave the answer that was expected."
	}
	return found, err
}

func runJob(ctx context.Context, r rig, name string) ([]timing, error) {
	run, known := jobRunners[name]
	if !known {
		return nil, fmt.Errorf("-jobs: there is no job %q", name)
	}
	log.Printf("  %s: %s", r.name, name)
	if err := os.Mkdir(r.dir, 0o700); err != nil {
		return nil, err
	}
	timings, err := run(ctx, r)
	return timings, errors.Join(err, os.RemoveAll(r.dir))
}

func rounded(d time.Duration) string {
	switch {
	case d == 0:
		return "-"
	case d < time.Second:
		return fmt.Sprintf("%.0f ms", d.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f s", d.Seconds())
}

func gain(ours, theirs time.Duration) string {
	if ours == 0 || theirs == 0 {
		return "-"
	}
	return fmt.Sprintf("%.2f", float64(theirs)/float64(ours))
}

func onNewStore(run func(context.Context, *duan) ([]timing, error)) jobRunner {
	return func(ctx context.Context, r rig) ([]timing, error) {
		d, err := startDuan(ctx, r)
		if err != nil {
			return nil, err
		}
		defer d.close()
		return run(ctx, d)
	}
}

// timed runs work, and returns how long it took and the CPU that the server used meanwhile.
func (d *duan) timed(job, target string, work func() error) (timing, error) {
	before, err := d.CPUTime()
	if err != nil {
		return timing{}, err
	}
	start := time.Now()
	if err := work(); err != nil {
		return timing{}, fmt.Errorf("%s: %w", job, err)
	}
	elapsed := time.Since(start)
	after, err := d.CPUTime()
	return timing{job: job, target: target, elapsed: elapsed, cpu: after - before}, err
}

func timeTag(ctx context.Context, r rig) ([]timing, error) {
	r.links = scaled(100_000)
	found, err := tagTarget(ctx, r)
	if err != nil {
		return nil, err
	}
	elapsed, err := time.ParseDuration(found.headline)
	return []timing{{job: fmt.Sprintf("A year of a tag on %d links", r.links), target: "300 ms", elapsed: elapsed}}, err
}

func timeCreates(ctx context.Context, r rig) ([]timing, error) {
	const count = 100_000
	found, err := creates(ctx, r)
	if err != nil {
		return nil, err
	}
	return []timing{{
		job: "100000 single creates, at the median round's rate", target: "1.2 times",
		elapsed: time.Duration(count / median(found.duan, round.rate) * float64(time.Second)),
		cpu:     time.Duration(count * median(found.duan, round.microsEach) * float64(time.Microsecond)),
	}}, nil
}
