package labels

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/node/changelog"
	"duan/internal/store"
	"duan/internal/store/backfill"
)

// A link does not say which tags it once had, so each loss of a tag is noted in two records.
// One queues the tag to be checked by the next erasure. The other names the owner who lost
// it, and stays until no link has the tag, when that owner's label is removed too.
const (
	queuePrefix = "d/"
	ownerPrefix = "o/"
	// checkedPerStep is how many tags one call of Sweep checks.
	checkedPerStep = 1000
)

func tagHash(tag string) string {
	sum := sha256.Sum256([]byte(tag))
	return fmt.Sprintf("%x", sum[:16])
}

func queueName(tag string) string { return queuePrefix + tagHash(tag) }

func ownersPrefix(tag string) string { return ownerPrefix + tagHash(tag) + "/" }

// losses are the records that note lost tags, by their names.
type losses map[string]record

func (l losses) addOwner(tag string, owner link.Owner) {
	l[fmt.Sprint(ownersPrefix(tag), owner)] = record{}
}

func (l losses) queue(tag string) { l[queueName(tag)] = record{Name: tag} }

func lossesOf(revisions []store.Revision) losses {
	lost := make(losses)
	for _, r := range revisions {
		for _, tag := range r.Old.Tags {
			if !slices.Contains(r.New.Tags, tag) {
				lost.addOwner(tag, r.Old.Owner)
				lost.queue(tag)
			}
		}
	}
	return lost
}

func isUsed(ctx context.Context, s store.Links, tag string) (bool, error) {
	rows, err := s.List(ctx, store.Query{Tag: tag, Limit: 1})
	return len(rows) > 0, err
}

// Sweep checks some of the tags that links have lost, and removes the records of those that no
// link has. Its cursor is empty at first, and it returns the next, or "" after the last.
func (t *Tracker) Sweep(ctx context.Context, cursor string) (next string, err error) {
	query := store.RecordQuery{Kind: store.KindLabel, After: cursor, Limit: checkedPerStep}
	queued, err := store.ListWithPrefix(ctx, t, queuePrefix, query)
	if err != nil || len(queued) == 0 {
		return "", err
	}
	var tags, queueNames []string
	for _, r := range queued {
		stored, err := store.Decode[record](r)
		if err != nil {
			return "", err
		}
		tags, queueNames = append(tags, stored.Name), append(queueNames, r.Name)
	}
	used, err := t.removeUnused(ctx, tags)
	if err != nil {
		return "", err
	}
	if err := t.DeleteRecords(ctx, store.KindLabel, queueNames...); err != nil {
		return "", err
	}
	// A link that lost one of these meanwhile found it queued already.
	if _, err := t.removeUnused(ctx, used); err != nil || len(queued) < checkedPerStep {
		return "", err
	}
	return queueNames[len(queueNames)-1], nil
}

// removeUnused returns the tags that are in use, and removes the records of the others.
func (t *Tracker) removeUnused(ctx context.Context, tags []string) (used []string, err error) {
	var names []string
	for _, tag := range tags {
		inUse, err := isUsed(ctx, t, tag)
		if err != nil {
			return nil, err
		}
		if inUse {
			used = append(used, tag)
			continue
		}
		more, err := t.recordsOf(ctx, tag)
		if err != nil {
			return nil, err
		}
		names = append(names, more...)
	}
	if len(names) == 0 {
		return used, nil
	}
	// Every node then records a tag again when a link next gets it. The change names
	// no tag, since the log of changes is stored.
	return used, t.feed.Publish(ctx, changelog.Change{Topic: changelog.Labels}, func(ctx context.Context) error {
		return t.DeleteRecords(ctx, store.KindLabel, names...)
	})
}

// recordsOf returns the names of all records of a tag that no link has, but for its place in the queue.
func (t *Tracker) recordsOf(ctx context.Context, tag string) ([]string, error) {
	names := []string{label{kind: Tag, owner: everyone, name: tag}.recordName()}
	prefix := ownersPrefix(tag)
	for query := (store.RecordQuery{Kind: store.KindLabel, Limit: 4}); ; query.Limit = min(4*query.Limit, 1000) {
		owners, err := store.ListWithPrefix(ctx, t, prefix, query)
		for _, r := range owners {
			names = append(names, r.Name, label{kind: Tag, owner: ownerAfter(prefix, r.Name), name: tag}.recordName())
			query.After = r.Name
		}
		if err != nil || len(owners) < query.Limit {
			return names, err
		}
	}
}

// ownerAfter returns the owner that follows a prefix in a record's name.
func ownerAfter(prefix, name string) link.Owner {
	digits, _, _ := strings.Cut(name[len(prefix):], "/")
	owner, _ := strconv.ParseInt(digits, 10, 64)
	return link.Owner(owner)
}

// Refresh is the changelog.Follower of labels.
func (t *Tracker) Refresh(context.Context, []string) error {
	t.recorded.InvalidateAll()
	return nil
}

// LossBackfill notes the tags that links may have lost before format 3.
var LossBackfill = backfill.Backfill{Name: "lost tags", Step: noteEarlierLosses}

func noteEarlierLosses(ctx context.Context, s store.Store, cursor []byte) (next []byte, err error) {
	const prefix = string(Tag) + "/"
	query := store.RecordQuery{Kind: store.KindLabel, After: string(cursor), Limit: checkedPerStep}
	records, err := store.ListWithPrefix(ctx, s, prefix, query)
	if err != nil || len(records) == 0 {
		return nil, err
	}
	lost := make(losses)
	for _, r := range records {
		stored, err := store.Decode[record](r)
		if err != nil {
			return nil, err
		}
		owner := ownerAfter(prefix, r.Name)
		if owner == everyone {
			continue
		}
		lost.addOwner(stored.Name, owner)
		inUse, err := isUsed(ctx, s, stored.Name)
		if err != nil {
			return nil, err
		}
		if !inUse {
			lost.queue(stored.Name)
		}
	}
	return []byte(records[len(records)-1].Name), add(ctx, s, lost)
}
