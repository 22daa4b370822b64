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
func (s *Service) findReusable(ctx context.Context, jobs []*job) error {
	jobs = slices.DeleteFunc(jobs, func(j *job) bool { return !j.reusable })
	// The index answers a whole batch in one read, which beats a memo for each.
	memos := s.rules.Reuse == ReuseRecent || len(jobs) == 1
	if memos {
		if err := s.findByMemo(ctx, jobs); err != nil || s.rules.Reuse == ReuseRecent {
			return err
		}
	}
	if jobs = unfinished(jobs); len(jobs) == 0 {
		return nil
	}
	err := s.findByDigest(ctx, jobs)
	if memos {
		s.remember(ctx, jobs)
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

func (s *Service) findByMemo(ctx context.Context, jobs []*job) error {
	rows := make([]*store.Row, len(jobs))
	for i, ref := range s.memos.Recall(ctx, digestsOf(jobs)) {
		if ref.Code == "" {
			continue
		}
		entry, err := s.cache.Get(ctx, ref)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return err
		}
		if err == nil && s.answers(&entry.Row, jobs[i]) {
			rows[i] = &entry.Row
		}
	}
	return s.reuse(ctx, jobs, rows)
}

func (s *Service) remember(ctx context.Context, jobs []*job) {
	var memos []cache.Memo
	for _, j := range jobs {
		if j.reusable && j.stored {
			memos = append(memos, cache.Memo{Digest: j.digest, Ref: j.row.Ref})
		} else if j.reusable && j.found != nil {
			memos = append(memos, cache.Memo{Digest: j.digest, Ref: j.found.Ref})
		}
	}
	s.memos.Remember(ctx, memos)
}

func (s *Service) findByDigest(ctx context.Context, jobs []*job) error {
	rows, err := s.store.ByDigests(ctx, digestsOf(jobs))
	if err != nil {
		return err
	}
	for i, j := range jobs {
		switch holder := rows[i]; {
		case holder == nil && j.clashes == 1 && !j.row.Alias:
			// A hashed code can be held by the same request, made while the server
			// kept no digests. One that has a digest may yet lose it, and be removed.
			holder, err = s.store.Get(ctx, j.row.ID)
			if err == nil && holder.Digest.Request == 0 && s.answers(holder, j) {
				rows[i] = holder
			}
		case holder != nil && j.keepsEarlier && s.madeFor(&holder.Link, j):
			// It is the answer, even if it has expired or is banned.
		case holder != nil && !s.answers(holder, j):
			// The holder has expired or is banned. If it changes meanwhile, the
			// insert is refused and the job comes round again.
			rows[i] = nil
			s.keepOrigin(holder, &holder.Link)
			if err := s.releaseDigest(ctx, holder); err != nil {
				return err
			}
			err = s.store.Update(ctx, holder)
			s.cache.Forget(holder.Ref)
		}
		if err != nil && !errors.Is(err, store.ErrConflict) && !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return s.reuse(ctx, jobs, rows)
}

// answers reports whether a link can be handed out for a job: it is active or
// waits for its start, has never been changed, and was made from the same fields.
func (s *Service) answers(row *store.Row, j *job) bool {
	return row.Version == 0 && !row.Hidden() && s.status(&row.Link).Live() && s.madeFor(&row.Link, j)
}

// recentTotals returns the clicks of reused links. They may be a second old, so
// that a request which is repeated often stays off the store.
func (s *Service) recentTotals(ctx context.Context, rows []*store.Row) ([]tally.Total, error) {
	if len(rows) > 1 {
		return s.store.Totals(ctx, store.IDs(rows))
	}
	if total, known := s.totals.GetIfPresent(rows[0].ID); known {
		return []tally.Total{total}, nil
	}
	totals, err := s.store.Totals(ctx, store.IDs(rows))
	if err == nil {
		s.totals.Set(rows[0].ID, totals[0])
	}
	return totals, err
}

// reuse finishes each job that has a row. An idempotency key is tied to the row
// first, and since another link may win the key, the key then decides.
func (s *Service) reuse(ctx context.Context, jobs []*job, rows []*store.Row) error {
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
	if err := s.store.Claim(ctx, claims); err != nil {
		return err
	}
	return s.findByToken(ctx, keyed)
}
