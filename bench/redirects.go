package main

import "context"

// redirects returns the scenario in which nginx and one of duan's listeners take
// turns at the same visits.
func redirects(l listener) func(context.Context, rig) (report, error) {
	return warmed(l, func(ctx context.Context, d *duan, links []made, found *report) (int64, error) {
		c, err := newContest(ctx, d, links)
		if err != nil {
			return 0, err
		}
		defer c.nginx.Kill()
		found.nginx, found.duan, err = c.takeTurns(ctx, l)
		return answered(found.duan), err
	})
}

// contest is duan and nginx with the same links, and a plan of visits to them.
type contest struct {
	duan              *duan
	nginx             *process
	nginxOrigin, plan string
}

func newContest(ctx context.Context, d *duan, links []made) (c contest, err error) {
	c.duan = d
	if c.plan, err = planVisits(d.rig, zipfVisits(d.rig, links)); err != nil {
		return c, err
	}
	if c.nginx, c.nginxOrigin, err = startNginx(ctx, d.rig, links); err != nil {
		return c, err
	}
	if err = visitAll(ctx, c.nginxOrigin, links[:1]); err != nil {
		c.nginx.Kill()
	}
	return c, err
}

func (c contest) nginxRound(ctx context.Context) (round, error) {
	return measure(ctx, c.duan.rig, c.nginx, visitLoad(c.nginxOrigin, c.plan))
}

func (c contest) takeTurns(ctx context.Context, l listener) (theirs, ours []round, err error) {
	rounds := c.duan.rig.rounds
	theirs, ours = make([]round, rounds), make([]round, rounds)
	for i := range rounds {
		if theirs[i], err = c.nginxRound(ctx); err != nil {
			return nil, nil, err
		}
		if ours[i], err = measure(ctx, c.duan.rig, c.duan.process, visitLoad(c.duan.origin(l), c.plan)); err != nil {
			return nil, nil, err
		}
	}
	return theirs, ours, nil
}
