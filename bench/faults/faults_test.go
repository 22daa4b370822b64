package main

import (
	"reflect"
	"strings"
	"testing"

	"duan/internal/testlab/cluster/clustertest"
)

// short is the run that CI has time for.
var short = options{engine: postgres, seed: 1, faults: 7}

func TestAShortSeedViolatesNothing(t *testing.T) {
	o := short
	o.progress = t.Output()
	result, err := run(t.Context(), o)
	clustertest.Check(t, err)
	result.print(t.Output())
	if err := result.findings.err(); err != nil {
		t.Error(err)
	}
	for _, p := range promises {
		if result.findings.checked[p] == 0 {
			t.Errorf("the run never checked that %s", p)
		}
	}
}

func TestEverySabotageStillApplies(t *testing.T) {
	for _, p := range sabotages {
		if _, _, err := p.apply(t.Context()); err != nil {
			t.Error(err)
		}
	}
	stale := sabotages["events"]
	stale.sound = "text that the file does not have"
	_, _, err := stale.apply(t.Context())
	if err == nil || !strings.Contains(err.Error(), "no longer applies") {
		t.Errorf("a stale sabotage gave %v", err)
	}
}

func TestASeedGivesOnePlanOfSoManyFaults(t *testing.T) {
	for _, e := range engines {
		rounds := plan(1, 250, e)
		if !reflect.DeepEqual(rounds, plan(1, 250, e)) || reflect.DeepEqual(rounds, plan(2, 250, e)) {
			t.Errorf("on %s, the plan does not follow from the seed", e)
		}
		faults := 0
		for _, r := range rounds {
			faults += len(r.faults)
		}
		if faults != 250 {
			t.Errorf("on %s, the plan has %d faults", e, faults)
		}
	}
}
