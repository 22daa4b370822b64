package mongostore

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/store"
	"duan/internal/store/tally"
)

func within(span store.Span) bson.E {
	return is("quarter", doc(is("$gte", int64(span.From)), is("$lt", int64(span.To))))
}

// ReadCounts implements store.Counts.
func (s *Store) ReadCounts(ctx context.Context, subjects []store.Subject, span store.Span, visit func(store.Count)) error {
	cursor, err := s.snapshot.Find(ctx, doc(in("subject", mapped(subjects, textOf)), within(span)), options.Find().SetBatchSize(5000))
	return each(ctx, cursor, err, func(d *countDocument) error {
		c, err := d.count()
		if err == nil {
			visit(c)
		}
		return err
	})
}

// byLink is the stage that adds up each subject's visits, and any further fields.
func byLink(further ...bson.E) bson.E {
	fields := doc(is("_id", "$subject"), is("clicks", doc(is("$sum", "$clicks"))), is("bots", doc(is("$sum", "$bots"))),
		is("scanners", doc(is("$sum", "$scanners"))))
	return is("$group", append(fields, further...))
}

// dated is a count's first or last click, as in store.Count.Dated. It is null for bots.
func dated(field string) bson.D {
	startOfQuarter := doc(is("$multiply", bson.A{"$quarter", store.Quarter(1).Second()}))
	hasClicks := doc(is("$gt", bson.A{"$clicks", 0}))
	return doc(is("$cond", bson.A{hasClicks, doc(is("$ifNull", bson.A{field, startOfQuarter})), nil}))
}

// sums passes the counts that match through stages, of which the first is byLink.
func (s *Store) sums(ctx context.Context, match bson.D, stages ...bson.E) (sums []store.Ranked, err error) {
	err = s.eachSum(ctx, match, stages, func(d *countDocument) {
		id, _ := store.Subject(d.ID.raw()).Link()
		sums = append(sums, store.Ranked{ID: id, Total: d.total()})
	})
	return sums, err
}

func (s *Store) eachSum(ctx context.Context, match bson.D, stages []bson.E, visit func(*countDocument)) error {
	pipeline := mapped(append([]bson.E{is("$match", match)}, stages...), func(stage bson.E) bson.D { return doc(stage) })
	cursor, err := s.snapshot.Aggregate(ctx, pipeline, options.Aggregate().SetBatchSize(5000))
	return each(ctx, cursor, err, func(d *countDocument) error {
		visit(d)
		return nil
	})
}

// Totals implements store.Counts.
func (s *Store) Totals(ctx context.Context, ids []store.ID) ([]tally.Total, error) {
	subjects := mapped(ids, func(id store.ID) text { return textOf(store.LinkSubject(id)) })
	first := is("first", doc(is("$min", dated("$first"))))
	last := is("last", doc(is("$max", dated("$last"))))
	sums, err := s.sums(ctx, doc(in("subject", subjects)), byLink(first, last))
	found := make(map[store.ID]tally.Total, len(sums))
	for _, sum := range sums {
		found[sum.ID] = sum.Total
	}
	return store.InOrder(ids, found), err
}

// Top implements store.Counts.
func (s *Store) Top(ctx context.Context, q store.TopQuery) ([]store.Ranked, error) {
	owner := is("owner", int64(q.Owner))
	if q.Owner == 0 {
		owner = is("owner", doc(is("$ne", 0))) // leaves out the groups
	}
	match := doc(in("loose", []bool{false, true}), within(q.Span), owner)
	if q.Channel != "" {
		match = append(match, is("channel", q.Channel))
	}
	if q.Campaign != 0 {
		match = append(match, is("campaign", int64(q.Campaign)))
	}
	return s.sums(ctx, match, byLink(),
		is("$match", doc(is("clicks", doc(is("$gt", 0))))), is("$sort", doc(is("clicks", -1), is("_id", 1))), is("$limit", q.Limit))
}

// Subjects implements store.Counts.
func (s *Store) Subjects(ctx context.Context, after store.Subject, limit int) (subjects []store.Subject, err error) {
	for len(subjects) < limit {
		order := options.Find().SetSort(doc(is("subject", 1))).SetLimit(int64(limit - len(subjects))).SetProjection(doc(is("subject", 1)))
		parts, err := find[countDocument](ctx, s.counts, doc(is("subject", doc(is("$gt", textOf(after))))), order)
		if err != nil || len(parts) == 0 {
			return subjects, err
		}
		subjects = append(subjects, slices.Compact(mapped(parts, func(d *countDocument) store.Subject { return store.Subject(d.Subject.raw()) }))...)
		after = subjects[len(subjects)-1]
	}
	return subjects, nil
}

// RankTotals implements store.Counts. Top always sums the span here, so there is nothing to prepare.
func (*Store) RankTotals(context.Context, store.ID) (store.ID, error) { return "", nil }
