package store

import (
	"cmp"
	"context"

	"duan/internal/link"
)

// ListOwners is Links.List for the links of several owners, as one list. It reads few of
// each owner's at first, and more as they are taken.
func ListOwners(ctx context.Context, s Links, owners []link.Owner, q Query) (rows []*Row, err error) {
	var feeds []*ownerFeed
	for _, owner := range owners {
		feed := &ownerFeed{query: q}
		feed.query.Owner = owner
		feed.query.Limit = q.Limit/len(owners) + 1
		feed.query.Bytes = (q.Bytes + len(owners) - 1) / len(owners)
		feeds = append(feeds, feed)
	}
	for size := 0; len(rows) < q.Limit && !q.Full(size); {
		var newest *ownerFeed
		for _, feed := range feeds {
			if err := feed.fill(ctx, s, q); err != nil {
				return nil, err
			}
			if len(feed.rows) > 0 && (newest == nil || isNewer(feed.rows[0], newest.rows[0])) {
				newest = feed
			}
		}
		if newest == nil {
			break
		}
		rows = append(rows, newest.rows[0])
		size += newest.rows[0].Size()
		newest.rows = newest.rows[1:]
	}
	return rows, nil
}

func isNewer(a, b *Row) bool {
	return cmp.Or(a.CreatedAt.Compare(b.CreatedAt), cmp.Compare(a.ID, b.ID)) > 0
}

// ownerFeed is one owner's links that have been read and not yet taken.
type ownerFeed struct {
	query Query
	rows  []*Row
	ended bool
}

// fill reads on once the rows have been taken. No read is larger than the whole query.
func (f *ownerFeed) fill(ctx context.Context, s Links, whole Query) (err error) {
	if len(f.rows) > 0 || f.ended {
		return nil
	}
	if f.rows, err = s.List(ctx, f.query); err != nil {
		return err
	}
	f.ended = len(f.rows) < f.query.Limit && !f.query.Full(SizeOf(f.rows))
	if !f.ended {
		f.query.After = f.rows[len(f.rows)-1].Position()
		f.query.Limit = min(2*f.query.Limit, whole.Limit)
		f.query.Bytes = min(2*f.query.Bytes, whole.Bytes)
	}
	return nil
}
