package mongostore

import (
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/mongo"

	"duan/internal/store"
)

// Insert implements store.Links. It writes the links and then their claims, and
// removes the links that lose one.
//
// A link can be found before it has won all its claims, so it is marked pending
// until then, and whoever reads it settles it first. That also heals a crash
// between the two writes, after which a repeat of the request may have made a
// second link.
func (s *Store) Insert(ctx context.Context, rows []*store.Row) (stored []bool, err error) {
	documents := make([]*linkDocument, len(rows))
	for i, r := range rows {
		if documents[i], err = documentOf(r); err != nil {
			return nil, err
		}
	}
	if err := s.noteParts(ctx, rows); err != nil {
		return nil, err
	}
	taken, err := insertNew(ctx, s.links, documents)
	if err != nil {
		return nil, err
	}
	holders, err := s.peek(ctx, mapped(taken, func(i int) text { return documents[i].ID }))
	if err != nil {
		return nil, err
	}
	var rivals []*linkDocument
	for _, i := range taken {
		// An earlier attempt at the same row is taken up where it was left.
		if holder := holders[documents[i].ID]; documents[i].same(holder) {
			documents[i] = holder
		} else {
			documents[i], rivals = nil, append(rivals, holder)
		}
	}
	// A caller who is refused goes on to look for the winner by its claims.
	if _, err := s.settlePending(ctx, rivals); err != nil {
		return nil, err
	}
	kept, err := s.settle(ctx, slices.DeleteFunc(slices.Clone(documents), func(d *linkDocument) bool { return d == nil }))
	stored = mapped(documents, func(d *linkDocument) bool { return kept[d] })
	if others := store.OtherClaims(rows, stored); err == nil && len(others) > 0 {
		err = s.Claim(ctx, others)
	}
	return stored, err
}

// settle has links make their claims, and returns those that stay. Others may be
// settling the same links, and even reach another verdict, so the first write to
// a pending link decides, and it is then read back.
func (s *Store) settle(ctx context.Context, documents []*linkDocument) (map[*linkDocument]bool, error) {
	kept := make(map[*linkDocument]bool, len(documents))
	for _, d := range documents {
		kept[d] = true
	}
	for stage := range len(new(linkDocument).claims()) {
		var claims []*claimDocument
		claimant := make(map[*claimDocument]*linkDocument)
		for _, d := range documents {
			if id := d.claims()[stage]; id != "" && kept[d] {
				claims = append(claims, &claimDocument{ID: id, Link: d.ID, Created: d.Created})
				claimant[claims[len(claims)-1]] = d
			}
		}
		lost, err := s.claim(ctx, claims)
		if err != nil {
			return nil, err
		}
		for _, c := range lost {
			kept[claimant[c]] = false
		}
	}

	var verdicts []mongo.WriteModel
	var judged []*linkDocument
	for _, d := range documents {
		this := doc(is("_id", d.ID), is("created", d.Created), is("version", d.Version))
		if d.Pending {
			this = append(this, is("pending", true))
		}
		switch {
		case !kept[d]:
			verdicts = append(verdicts, mongo.NewDeleteOneModel().SetFilter(this))
		case d.Pending:
			verdicts = append(verdicts, mongo.NewUpdateOneModel().SetFilter(this).SetUpdate(doc(is("$unset", doc(is("pending", ""), is("token", ""))))))
		default:
			continue
		}
		judged = append(judged, d)
	}
	if err := writeAll(ctx, s.links, verdicts); err != nil {
		return nil, err
	}
	standing, err := s.peek(ctx, mapped(judged, idOf))
	for _, d := range judged {
		kept[d] = d.same(standing[d.ID])
	}
	return kept, err
}
