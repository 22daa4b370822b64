package labels

import (
	"context"

	"duan/internal/node/changelog"
	"duan/internal/store"
)

// checkedPerStep is how many records one call of Unused reads.
const checkedPerStep = 2000

// Unused is the tags that no link has, in one stretch of the records.
type Unused struct {
	// Records are the names of their records.
	Records []string
	// Next is where the next stretch starts, or "" after the last.
	Next string
}

// Unused finds them, from a cursor that is empty at first.
func (t *Tracker) Unused(ctx context.Context, cursor string) (Unused, error) {
	const prefix = string(Tag) + "/"
	query := store.RecordQuery{Kind: store.KindLabel, After: cursor, Limit: checkedPerStep}
	records, err := store.ListWithPrefix(ctx, t, prefix, query)
	if err != nil {
		return Unused{}, err
	}
	var unused Unused
	for _, r := range records {
		stored, err := store.Decode[record](r)
		if err != nil {
			return Unused{}, err
		}
		rows, err := t.List(ctx, store.Query{Tag: stored.Name, Limit: 1})
		if err != nil {
			return Unused{}, err
		}
		if len(rows) == 0 {
			unused.Records = append(unused.Records, r.Name)
		}
	}
	if len(records) == checkedPerStep {
		unused.Next = records[len(records)-1].Name
	}
	return unused, nil
}

// Remove deletes the records of unused tags. Every node then records a tag again
// when a link next gets it.
func (t *Tracker) Remove(ctx context.Context, feed *changelog.Feed, unused Unused) error {
	// The change names no tag, since the log of changes is stored.
	return feed.Make(ctx, changelog.Change{Topic: changelog.Labels}, func(ctx context.Context) error {
		return t.DeleteRecords(ctx, store.KindLabel, unused.Records...)
	})
}

// Refresh is the changelog.Follower of labels.
func (t *Tracker) Refresh(context.Context, []string) error {
	t.recorded.InvalidateAll()
	return nil
}
