package main

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
)

// comparisons are the scenarios that -beside can run, by name.
var comparisons = map[string]prepareEntrant{
	"public": prepareForRedirects(publicListener),
	"main":   prepareForRedirects(mainListener),
	"create": prepareForCreates,
}

// entrant is one of the two servers of a comparison.
type entrant struct {
	server *duan
	// nextLoad returns what to send in a round.
	nextLoad func() load
	// check compares the store with the answers of all the rounds.
	check  func(ctx context.Context, answers int64) (string, error)
	rounds []round
}

// prepareEntrant makes a newly started server ready for its rounds.
type prepareEntrant func(context.Context, *duan) (*entrant, error)

func prepareForRedirects(l listener) prepareEntrant {
	return func(ctx context.Context, d *duan) (*entrant, error) {
		links, err := d.seedAndWarm(ctx, l)
		if err != nil {
			return nil, err
		}
		plan, err := planVisits(d.rig, zipfVisits(d.rig, links))
		if err != nil {
			return nil, err
		}
		return &entrant{
			server:   d,
			nextLoad: func() load { return visitLoad(d.origin(l), plan) },
			check: func(ctx context.Context, answers int64) (string, error) {
				return checkClicks(ctx, d, int64(len(links))+answers)
			},
		}, nil
	}
}

func prepareForCreates(_ context.Context, d *duan) (*entrant, error) {
	return &entrant{server: d, nextLoad: func() load { return createLoad(d) }, check: d.checkCreates}, nil
}

// compare returns the scenario in which -binary and -beside, each with a store of
// its own, take turns at the same load.
func compare(prepare prepareEntrant) func(context.Context, rig) (report, error) {
	return func(ctx context.Context, r rig) (found report, err error) {
		var entrants []*entrant
		for _, own := range []rig{r.forBinary("duan", r.binary), r.forBinary("beside", r.beside)} {
			if err := os.Mkdir(own.dir, 0o700); err != nil {
				return found, err
			}
			d, err := startDuan(ctx, own)
			if err != nil {
				return found, err
			}
			defer d.close()
			e, err := prepare(ctx, d)
			if err != nil {
				return found, err
			}
			entrants = append(entrants, e)
		}
		if err := alternate(ctx, r, entrants); err != nil {
			return found, err
		}
		found.duan, found.beside = entrants[0].rounds, entrants[1].rounds
		found.note("duan over beside, round by round: rate %s, CPU a request %s",
			ratios(found.duan, found.beside, round.rate), ratios(found.duan, found.beside, round.microsEach))

		var checks []string
		for _, e := range entrants {
			checked, err := e.check(ctx, answered(e.rounds))
			if err != nil {
				return found, fmt.Errorf("%s: %w", e.server.Name(), err)
			}
			checks = append(checks, e.server.Name()+": "+checked)
		}
		found.checked = strings.Join(checks, "\n")
		return found, nil
	}
}

// forBinary returns the rig of one binary in a comparison.
func (r rig) forBinary(name, binary string) rig {
	r.name, r.binary, r.dir = name, binary, r.path(name)
	return r
}

// alternate runs the rounds. The entrants take turns to go first, so that a
// machine which grows faster or slower favours neither.
func alternate(ctx context.Context, r rig, entrants []*entrant) error {
	order := slices.Clone(entrants)
	for range r.rounds {
		for _, e := range order {
			result, err := measure(ctx, r, e.server.process, e.nextLoad())
			if err != nil {
				return err
			}
			e.rounds = append(e.rounds, result)
		}
		slices.Reverse(order)
	}
	return nil
}

// ratios divides a figure of each of our rounds by that of theirs, and returns
// the median and the range.
func ratios(ours, theirs []round, figure func(round) float64) string {
	values := make([]float64, len(ours))
	for i := range ours {
		values[i] = figure(ours[i]) / figure(theirs[i])
	}
	slices.Sort(values)
	return fmt.Sprintf("%.2f (%.2f-%.2f)", middle(values), values[0], values[len(values)-1])
}
