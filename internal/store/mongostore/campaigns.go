package mongostore

import (
	"context"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/link"
	"duan/internal/store"
)

// Links are written in no transaction, so a stored number of them could drift.
// A campaign's figures are instead counted in indexes, when they are asked for.

// partDocument says that a part of a campaign may have links.
type partDocument struct {
	ID      text   `bson:"_id"`
	Owner   int64  `bson:"owner"`
	Name    string `bson:"name"`
	Channel string `bson:"channel"`
}

// clickedDocument says that a person has clicked a campaign's link.
type clickedDocument struct {
	ID   text   `bson:"_id"`
	Part string `bson:"part"`
}

// partID sorts as places do.
func partID(p store.PartPlace) text {
	return textOf(fmt.Sprintf("%016x%s\x00%s", int64(p.Owner), p.Name, p.Channel))
}

// termsOf returns all that a link is found by in the index of tags.
func termsOf(r *store.Row) []string {
	if r.Campaign == "" {
		return r.Terms()
	}
	return append(r.Terms(), store.CampaignTerm(r.Campaign), r.Part().Key().Term())
}

// noteParts comes before the insert of rows, so that no link is in an unknown part.
func (s *Store) noteParts(ctx context.Context, rows []*store.Row) error {
	var documents []partDocument
	seen := make(map[store.PartPlace]bool)
	for _, r := range rows {
		if r.Campaign != "" && !seen[r.Part()] {
			seen[r.Part()] = true
			documents = append(documents, partDocument{ID: partID(r.Part()), Owner: int64(r.Owner), Name: r.Campaign, Channel: r.Channel})
		}
	}
	_, err := insertNew(ctx, s.campaigns, documents)
	return err
}

// noteClicked is safe to repeat, so it needs no place in a shipment's transaction.
func (s *Store) noteClicked(ctx context.Context, counts []store.Count) error {
	var documents []clickedDocument
	for i := range counts {
		c := &counts[i]
		if id, isLink := c.Subject.Link(); isLink && c.Campaign != 0 && c.Clicks > 0 {
			documents = append(documents, clickedDocument{ID: textOf(id), Part: c.Part().Term()})
		}
	}
	_, err := insertNew(ctx, s.clicked, documents)
	return err
}

// CampaignParts implements store.Campaigns.
func (s *Store) CampaignParts(ctx context.Context, q store.PartQuery) ([]store.CampaignPart, error) {
	var parts []store.CampaignPart
	for len(parts) < q.Limit {
		filter := doc(is("_id", doc(is("$gt", partID(q.After)))))
		if q.Owner != 0 {
			filter = append(filter, is("owner", int64(q.Owner)))
		}
		if q.Name != "" {
			filter = append(filter, is("name", q.Name))
		}
		wanted := q.Limit - len(parts)
		documents, err := find[partDocument](ctx, s.campaigns, filter, options.Find().SetSort(doc(is("_id", 1))).SetLimit(int64(wanted)))
		if err != nil {
			return nil, err
		}
		for _, d := range documents {
			q.After = store.PartPlace{Owner: link.Owner(d.Owner), Name: d.Name, Channel: d.Channel}
			part, err := s.countPart(ctx, q.After)
			if err != nil {
				return nil, err
			}
			if part.Links > 0 {
				parts = append(parts, part)
			}
		}
		if len(documents) < wanted {
			break
		}
	}
	return parts, nil
}

func (s *Store) countPart(ctx context.Context, place store.PartPlace) (part store.CampaignPart, err error) {
	part.PartPlace = place
	key := place.Key()
	// The links come last, so that they are never fewer than the clicked ones.
	if part.Clicked, err = s.clicked.CountDocuments(ctx, doc(is("part", key.Term()))); err != nil {
		return part, markPermanent(err)
	}
	err = s.eachSum(ctx, doc(is("subject", textOf(key.Subject()))), []bson.E{byLink()}, func(sum *countDocument) {
		part.Clicks, part.Bots, part.Scanners = sum.Clicks, sum.Bots, sum.Scanners
	})
	if err != nil {
		return part, err
	}
	part.Links, err = s.links.CountDocuments(ctx, doc(is("tags", key.Term())), options.Count().SetHint("tags"))
	return part, markPermanent(err)
}

// CampaignStart implements store.Campaigns.
func (s *Store) CampaignStart(ctx context.Context, owner link.Owner, name string) (time.Time, error) {
	filter := doc(is("tags", store.CampaignTerm(name)), is("owner", int64(owner)))
	oldest := options.Find().SetSort(doc(is("created", 1))).SetHint("tags").SetLimit(1)
	rows, err := rowsOf(s.findPage(ctx, &store.Query{Limit: 1}, filter, oldest))
	if err != nil || len(rows) == 0 {
		return time.Time{}, err
	}
	return rows[0].CreatedAt, nil
}
