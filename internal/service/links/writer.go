package links

import (
	"context"
	"log/slog"
	"reflect"
	"slices"
	"sync/atomic"
	"time"

	"duan/internal/link"
	"duan/internal/node/cache"
	"duan/internal/node/changelog"
	"duan/internal/service/accounts"
	"duan/internal/service/domains"
	"duan/internal/store"
)

// writeBatch is the most links in one transaction, for which other writes may wait.
const writeBatch = 2000

// Writer stores new and changed links, and tells caches, other nodes and webhooks. It checks nothing.
type Writer struct {
	store store.Store
	// announced is the store, for writes that webhooks hear of.
	announced store.Links
	committer *committer
	digester  *Digester
	feed      *changelog.Feed
	cache     *cache.Links
	domains   *domains.Service
	log       *slog.Logger
	now       func() time.Time
	// lastStamp is the creation time of the newest link, in microseconds.
	lastStamp atomic.Int64
}

func startWriter(c Config, digester *Digester) *Writer {
	announced := c.Outbox.Announcing(c.Store)
	return &Writer{
		store: c.Store, announced: announced, committer: startCommitter(announced, c.Store.Exclusive),
		digester: digester, feed: c.Feed, cache: c.Cache, domains: c.Domains, log: c.Log, now: c.Now,
	}
}

// Stamp returns the time, but never the same one twice running, so that links are
// listed in the order they were made and a retried insert knows its own row.
func (w *Writer) Stamp() time.Time {
	const smallStep = int64(time.Second / time.Microsecond)
	for {
		last := w.lastStamp.Load()
		next := w.now().UnixMicro()
		// A clock that has been set back by more than a small step was wrong, and is followed.
		if next <= last && last-next < smallStep {
			next = last + 1
		}
		if w.lastStamp.CompareAndSwap(last, next) {
			return time.UnixMicro(next).UTC()
		}
	}
}

// Insert passes rows to the committer, and logs the first that fails by itself.
func (w *Writer) Insert(ctx context.Context, rows []*store.Row) ([]Insertion, error) {
	outcomes, err := w.committer.insert(ctx, rows)
	if i := slices.IndexFunc(outcomes, func(o Insertion) bool { return o.Err != nil }); i >= 0 {
		w.log.Error("a link could not be stored", "error", outcomes[i].Err)
	}
	return outcomes, err
}

// KeepDomains is called between storing links and acknowledging them, so that
// none is left on a domain that was removed meanwhile.
func (w *Writer) KeepDomains(ctx context.Context, hosts []string) error {
	slices.Sort(hosts)
	for _, host := range slices.Compact(hosts) {
		if err := w.domains.Keep(ctx, host); err != nil {
			return err
		}
	}
	return nil
}

// Prepare applies edit to a row in memory, notes who edited it and when, and reports whether it changed.
func (w *Writer) Prepare(actor accounts.Actor, row *store.Row, edit func(*link.Link) error) (changed bool, err error) {
	old := row.Link
	if err := edit(&row.Link); err != nil {
		return false, err
	}
	if reflect.DeepEqual(&old, &row.Link) {
		return false, nil
	}
	w.keepOrigin(row, &old)
	row.NoteRepointing(&old, actor.ID)
	row.EditedAt = time.Time{}
	if !row.ExpiresAt.IsZero() {
		row.EditedAt = w.now().UTC().Truncate(time.Second)
	}
	return true, nil
}

// Update stores prepared rows. It returns how many it stored, and the links that someone else changed first.
func (w *Writer) Update(ctx context.Context, revisions []store.Revision) (int, []store.ID, error) {
	rows := make([]*store.Row, len(revisions))
	for i, r := range revisions {
		rows[i] = r.New
	}
	if err := w.releaseDigest(ctx, rows...); err != nil {
		return 0, nil, err
	}
	count := 0
	var lost []store.ID
	for batch := range slices.Chunk(revisions, writeBatch) {
		refs := make([]link.Ref, len(batch))
		for i, r := range batch {
			refs[i] = r.New.Ref
			w.followDestination(r.New)
		}
		var stored []bool
		err := w.feed.Publish(ctx, cache.Changed(refs...), func(ctx context.Context) (err error) {
			stored, err = w.announced.UpdateMany(ctx, batch)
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

// followDestination keeps a changed link listed under its destination. It comes
// after releaseDigest, which needs the old one.
func (w *Writer) followDestination(row *store.Row) {
	if row.Deleted {
		row.Digest.Destination = 0
	} else if row.Digest.Destination != 0 {
		row.Digest.Destination = w.digester.Destination(row.LongURL)
	}
}

// releaseDigest lets later links answer the requests that rows were made for. The
// caller then updates the rows.
func (w *Writer) releaseDigest(ctx context.Context, rows ...*store.Row) error {
	var claims []store.Claim
	for _, row := range rows {
		if row.Digest.Request != 0 && row.Owner != accounts.AnonymousID {
			claims = append(claims, store.Claim{Token: w.digester.earlierToken(row.Digest), ID: row.ID})
		}
	}
	if err := claimAll(ctx, w.store, claims); err != nil {
		return err
	}
	for _, row := range rows {
		row.Digest.Request = 0
	}
	return nil
}

// keepOrigin must come before each update of a row. old is the link as it is stored.
func (w *Writer) keepOrigin(row *store.Row, old *link.Link) {
	if row.Version == 0 {
		row.Origin = w.digester.origin(old)
	}
}

// Uncache is for a link that an edit left as it was. Someone else may have just made
// the same change, and not yet told the cache.
func (w *Writer) Uncache(ref link.Ref) { w.cache.Forget(ref) }

// retire frees the digest of a link that has stopped, so that a new link can answer its request.
// Users see no change in the link, so webhooks are not told.
func (w *Writer) retire(ctx context.Context, old *store.Row) error {
	row := *old
	w.keepOrigin(&row, &old.Link)
	if err := w.releaseDigest(ctx, &row); err != nil {
		return err
	}
	_, err := w.store.UpdateMany(ctx, []store.Revision{{Old: old, New: &row}})
	w.cache.Forget(row.Ref)
	return err
}
