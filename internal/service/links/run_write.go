package links

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/lib/yield"
	"duan/internal/link"
	"duan/internal/node/cache"
	"duan/internal/store"
)

// writeBatch is the most links in one transaction, for which other writes may wait.
const writeBatch = 2000

// changeParts changes the links of a page. It reads each part while it writes the
// one before.
func (s *Service) changeParts(ctx context.Context, r *run) (Progress, error) {
	started := time.Now()
	var total Progress
	rows, err := s.gather(ctx, r)
	for more := true; more && err == nil; {
		more = !r.at.LinksDone && r.Limit == 0 && time.Since(started) < pageTime
		var ahead []*store.Row
		var readErr error
		var reading sync.WaitGroup
		if more {
			reading.Go(func() { ahead, readErr = s.gather(ctx, r) })
		}
		part, writeErr := s.changeAll(ctx, r, rows)
		reading.Wait()
		total.Add(part)
		rows, err = ahead, errors.Join(writeErr, readErr)
	}
	return total, err
}

// changeAll applies the run's change to rows. It starts again with those that
// someone else changed first.
func (s *Service) changeAll(ctx context.Context, r *run, rows []*store.Row) (Progress, error) {
	var progress Progress
	for len(rows) > 0 {
		revisions := s.plan(r, rows, &progress)
		if r.DryRun {
			progress.Changed = len(revisions)
			break
		}
		stored, lost, err := s.storeRevisions(ctx, revisions)
		progress.Changed += stored
		if err != nil || len(lost) == 0 {
			return progress, err
		}
		rows, err = s.store.GetMany(ctx, lost)
		if err != nil {
			return progress, err
		}
		rows = slices.DeleteFunc(rows, func(row *store.Row) bool {
			return row == nil || r.scan != nil && !r.scan.matches(&row.Link)
		})
	}
	return progress, nil
}

// plan returns the revisions that rows need, and counts the other rows.
func (s *Service) plan(r *run, rows []*store.Row, progress *Progress) []store.Revision {
	var revisions []store.Revision
	for _, old := range rows {
		yield.IfDue()
		row := *old
		changed, err := s.revise(r.actor, &row, r.change)
		switch {
		case err != nil:
			progress.Failed++
			if len(progress.Failures) < maxFailures {
				progress.Failures = append(progress.Failures, Failure{s.site.ShortURL(old.Ref), fault.Explain(err)})
			}
		case changed:
			revisions = append(revisions, store.Revision{Old: old, New: &row})
		default:
			progress.Unchanged++
			if !r.DryRun {
				s.cache.Forget(old.Ref) // as in Service.change
			}
		}
	}
	return revisions
}

// storeRevisions returns how many it stored, and the links that had changed meanwhile.
func (s *Service) storeRevisions(ctx context.Context, revisions []store.Revision) (int, []store.ID, error) {
	rows := make([]*store.Row, len(revisions))
	for i, r := range revisions {
		rows[i] = r.New
	}
	if err := s.releaseDigest(ctx, rows...); err != nil {
		return 0, nil, err
	}
	count := 0
	var lost []store.ID
	for batch := range slices.Chunk(revisions, writeBatch) {
		refs := make([]link.Ref, len(batch))
		for i, r := range batch {
			refs[i] = r.New.Ref
			s.followDestination(r.New)
		}
		var stored []bool
		err := s.feed.Make(ctx, cache.Changed(refs...), func(ctx context.Context) (err error) {
			stored, err = s.announced.UpdateMany(ctx, batch)
			return err
		})
		if err != nil {
			return count, nil, err
		}
		for i, r := range batch {
			if stored[i] {
				count++
			} else {
				lost = append(lost, r.Old.ID)
			}
		}
	}
	return count, lost, nil
}
