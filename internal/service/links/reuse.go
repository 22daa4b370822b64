package links

import (
	"context"
	"errors"
	"slices"

	"duan/internal/node/cache"
	"duan/internal/store"
	"duan/internal/store/tally"
)

// findReusable finishes the jobs that an existing link answers.
func (c *Creator) findReusable(ctx context.Context, jobs []*job) error {
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.reusable })
	// The index answers a whole batch in one read, which beats a memo for each.
	memos := c.rules.Reuse == ReuseRecent || len(jobs) == 1
	if memos {
		if err := c.findByMemo(ctx, jobs); err != nil || c.rules.Reuse == ReuseRecent {
			return err
		}
	}
	if jobs = unfinished(jobs); len(jobs) == 0 {
		return nil
	}
	err := c.findByDigest(ctx, jobs)
	if memos {
		c.remember(ctx, jobs)
	}
	return err
}

func digestsOf(jobs []*job) []store.Digest {
	digests := make([]store.Digest, len(jobs))
	for i, j := range jobs {
		digests[i] = j.digest
	}
	return digests
}

func (c *Creator) findByMemo(ctx context.Context, jobs []*job) error {
	rows := make([]*store.Row, len(jobs))
	for i, ref := range c.memos.Recall(ctx, digestsOf(jobs)) {
		if ref.Code == "" {
			continue
		}
		entry, err := c.cache.Get(ctx, ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err == nil && c.answers(&entry.Row, jobs[i]) {
			rows[i] = &entry.Row
		}
	}
	return c.reuse(ctx, jobs, rows)
}

func (c *Creator) remember(ctx context.Context, jobs []*job) {
	var memos []cache.Memo
	for _, j := range jobs {
		if j.reusable && j.stored {
			memos = append(memos, cache.Memo{Digest: j.digest, Ref: j.row.Ref})
		} else if j.reusable && j.found != nil {
			memos = append(memos, cache.Memo{Digest: j.digest, Ref: j.found.Ref})
		}
	}
	c.memos.Remember(ctx, memos)
}

func (c *Creator) findByDigest(ctx context.Context, jobs []*job) error {
	rows, err := c.store.ByDigests(ctx, digestsOf(jobs))
	if err != nil {
		return err
	}
	for i, j := range jobs {
		switch holder := rows[i]; {
		case holder == nil && j.clashes == 1 && !j.row.Alias:
			// A hashed code can be held by the same request, made while the server
			// kept no digests. One that has a digest may yet lose it, and be removed.
			holder, err = c.store.Get(ctx, j.row.ID)
			if err == nil && holder.Digest.Request == 0 && c.answers(holder, j) {
				rows[i] = holder
			}
		case holder != nil && j.keepsEarlier && c.madeFor(&holder.Link, j):
			// It is the answer, even if it has expired or is banned.
		case holder != nil && !c.answers(holder, j):
			// The holder has expired or is banned. If it changes meanwhile, the
			// insert is refused and the job comes round again.
			rows[i] = nil
			err = c.writer.retire(ctx, holder)
		}
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return c.reuse(ctx, jobs, rows)
}

// answers reports whether a link can be handed out for a job: it is active or
// waits for its start, has never been changed, and was made from the same fields.
func (c *Creator) answers(row *store.Row, j *job) bool {
	return row.Version == 0 && !row.Hidden() && c.viewer.Status(&row.Link).Live() && c.madeFor(&row.Link, j)
}

// recentTotals returns the clicks of reused links. They may be a second old, so
// that a request which is repeated often stays off the store.
func (c *Creator) recentTotals(ctx context.Context, rows []*store.Row) ([]tally.Total, error) {
	if len(rows) > 1 {
		return c.store.Totals(ctx, store.IDs(rows))
	}
	if total, known := c.totals.GetIfPresent(rows[0].ID); known {
		return []tally.Total{total}, nil
	}
	totals, err := c.store.Totals(ctx, store.IDs(rows))
	if err == nil {
		c.totals.Set(rows[0].ID, totals[0])
	}
	return totals, err
}

// reuse finishes each job that has a row. An idempotency key is tied to the row
// first, and since another link may win the key, the key then decides.
func (c *Creator) reuse(ctx context.Context, jobs []*job, rows []*store.Row) error {
	var keyed []*job
	var claims []store.Claim
	for i, j := range jobs {
		if rows[i] != nil && j.row.Token != "" {
			keyed, claims = append(keyed, j), append(claims, store.Claim{Token: j.row.Token, ID: rows[i].ID})
		} else {
			j.found = rows[i]
		}
	}
	if len(claims) == 0 {
		return nil
	}
	if err := c.store.Claim(ctx, claims); err != nil {
		return err
	}
	return c.findByToken(ctx, keyed)
}
