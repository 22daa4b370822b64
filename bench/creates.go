package main

import (
	"context"
	"fmt"
	"time"
)

// creates is the scenario in which every request shortens a new URL. The rounds
// share a store, which starts empty.
func creates(ctx context.Context, r rig) (found report, err error) {
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	if found.duan, err = createRounds(ctx, d); err != nil {
		return found, err
	}
	found.checked, err = d.checkCreates(ctx, answered(found.duan))
	return found, err
}

// checkCreates compares the links acknowledged with those stored after a clean stop.
func (d *duan) checkCreates(ctx context.Context, acknowledged int64) (string, error) {
	if err := d.restart(ctx); err != nil {
		return "", err
	}
	stored, err := d.totals(ctx)
	if err != nil {
		return "", err
	}
	counts := fmt.Sprintf("%d links stored, %d acknowledged", stored.links, acknowledged)
	if !d.rig.accountsFor(acknowledged, stored.links) {
		return "", fmt.Errorf("the counts disagree: %s", counts)
	}
	return "Every answer was 201, and counts agree: " + counts + ".", nil
}

// createLoad shortens URLs of 100 bytes that no earlier round has.
func createLoad(d *duan) load {
	stem := fmt.Sprintf("https://shop.example.com/spring/%013d?utm_source=newsletter&utm_medium=email&item=", time.Now().UnixMilli())
	return load{d.origin(mainListener), createsScript, []string{d.key, stem}}
}

func createRounds(ctx context.Context, d *duan) (_ []round, err error) {
	rounds := make([]round, d.rig.rounds)
	for i := range rounds {
		if rounds[i], err = measure(ctx, d.rig, d.process, createLoad(d)); err != nil {
			return nil, err
		}
	}
	return rounds, nil
}
