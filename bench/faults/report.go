package main

import (
	"fmt"
	"io"
	"net/http"
	"text/tabwriter"
	"time"
)

// shownViolations is how many of each promise's are printed.
const shownViolations = 10

// report is the outcome of a run that was completed.
type report struct {
	options  options
	rounds   []round
	took     time.Duration
	book     *ledger
	findings *findings
}

func (r *report) print(w io.Writer) {
	fmt.Fprintf(w, "%s, seed %d: %v\n", r.options.engine, r.options.seed, r.took.Round(time.Second))
	if r.options.sabotage != "" {
		fmt.Fprintln(w, "duan was built with the defect", r.options.sabotage)
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	r.printFaults(table)
	r.printLoad(table)
	fmt.Fprintln(table, "\nPromise\tChecks\tViolations")
	for _, p := range promises {
		fmt.Fprintf(table, "%s\t%d\t%d\n", p, r.findings.checked[p], len(r.findings.violations[p]))
	}
	_ = table.Flush() // There is nowhere else to say so.
	for _, p := range promises {
		cases := r.findings.violations[p]
		for _, text := range cases[:min(len(cases), shownViolations)] {
			fmt.Fprintf(w, "\nVIOLATED: %s\n  %s\n", p, text)
		}
	}
}

func (r *report) printFaults(w io.Writer) {
	counts := make(map[*kind]int)
	var all, accompanied int
	for _, each := range r.rounds {
		for _, f := range each.faults {
			counts[f.kind]++
			all++
		}
		if len(each.faults) > 1 {
			accompanied += len(each.faults)
		}
	}
	fmt.Fprintln(w, "\nFault\tTimes")
	for _, k := range kinds {
		if k.appliesTo(r.options.engine) {
			fmt.Fprintf(w, "%s\t%d\n", k.name, counts[k])
		}
	}
	fmt.Fprintf(w, "all\t%d\n", all)
	fmt.Fprintf(w, "  in a round with others\t%d\n", accompanied)
	fmt.Fprintf(w, "not counted, as they had no effect\t%d\n", r.options.faults-all)
}

func (r *report) printLoad(w io.Writer) {
	var visits, unavailable, edits, bans int
	redirects, excused := r.book.redirects()
	for _, l := range r.book.links {
		visits += len(l.visits)
		unavailable += l.countVisits(visit.unavailable)
		edits += len(l.edits)
		bans += len(l.bans)
	}
	fmt.Fprintln(w, "\nLoad\tTimes")
	fmt.Fprintf(w, "links acknowledged\t%d\n", len(r.book.links))
	fmt.Fprintf(w, "edits of links tried\t%d\n", edits)
	fmt.Fprintf(w, "bans tried\t%d\n", bans)
	fmt.Fprintf(w, "sales\t%d\n", len(r.book.sales))
	fmt.Fprintf(w, "erasures\t%d\n", len(r.book.erasures))
	fmt.Fprintf(w, "keys revoked\t%d\n", len(r.book.keys))
	fmt.Fprintf(w, "visits\t%d\n", visits)
	fmt.Fprintf(w, "  with 503 or no answer\t%d\n", unavailable)
	fmt.Fprintf(w, "  redirected\t%d\n", redirects)
	fmt.Fprintf(w, "    just before a crash\t%d (%d%%)\n", excused, 100*excused/max(1, redirects))
	onTime, bound := r.book.visitsAtTheBound()
	fmt.Fprintf(w, "  to another node 2 to 2.5 s after an edit\t%d\n", onTime)
	fmt.Fprintf(w, "    which had been well for 2 s\t%d\n", bound)
}

// redirects also counts those whose clicks a crash may have taken.
func (book *ledger) redirects() (all, excused int) {
	for _, l := range book.links {
		all += l.countVisits(func(v visit) bool { return v.status == http.StatusFound })
		excused += l.countVisits(func(v visit) bool { return v.status == http.StatusFound && !v.mustCount() })
	}
	return all, excused
}

// visitsAtTheBound tells how sharply a run has tested invariant 7, which is less so on a busy machine.
func (book *ledger) visitsAtTheBound() (onTime, bound int) {
	for _, l := range book.links {
		for _, e := range l.edits {
			isOnTime := func(v visit) bool {
				late := v.from.Sub(e.to) - changeDelay
				return e.acknowledged && v.node != e.node && late >= 0 && late < 500*time.Millisecond
			}
			onTime += l.countVisits(isOnTime)
			bound += l.countVisits(func(v visit) bool { return isOnTime(v) && v.node.history.mustKnow(e.to, v.from) })
		}
	}
	return onTime, bound
}
