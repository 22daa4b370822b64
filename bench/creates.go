package main

import (
	"context"
	"fmt"
)

// creates is the scenario in which every request shortens a new URL. The rounds
// share a store, which starts empty.
func creates(ctx context.Context, r rig) (found report, err error) {
	d, err := startDuan(ctx, r)
	if err != nil {
		return found, err
	}
	defer d.close()
	for i := range r.rounds {
		// With the script's serial number, this makes 100 bytes.
		stem := fmt.Sprintf("https://shop.example.com/catalogue/spring/%03d?utm_source=newsletter&utm_medium=email&item=", i)
		result, err := measure(ctx, r, d.process, load{d.origin(mainListener), createsScript, []string{d.key, stem}})
		if err != nil {
			return found, err
		}
		found.duan = append(found.duan, result)
	}

	if err := d.restart(ctx); err != nil {
		return found, err
	}
	stored, err := d.totals(ctx)
	if err != nil {
		return found, err
	}
	counts := fmt.Sprintf("%d links stored, %d acknowledged", stored.links, answered(found.duan))
	if !r.accountsFor(answered(found.duan), stored.links) {
		return found, fmt.Errorf("the counts disagree: %s", counts)
	}
	found.checked = "Every answer was 201, and counts agree: " + counts + "."
	return found, nil
}
