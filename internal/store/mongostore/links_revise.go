package mongostore

import (
	"bytes"
	"context"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/store"
)

// UpdateMany implements store.Links. A digest's claim lapses with the digest.
func (s *Store) UpdateMany(ctx context.Context, revisions []store.Revision) ([]bool, error) {
	if len(revisions) == 0 {
		return nil, nil
	}
	documents := make([]*linkDocument, len(revisions))
	writes := make([]mongo.WriteModel, len(revisions))
	for i, r := range revisions {
		d, err := documentOf(r.New)
		if err != nil {
			return nil, err
		}
		documents[i] = d
		writes[i] = mongo.NewUpdateOneModel().SetFilter(d.atVersion()).SetUpdate(d.update())
	}
	result, err := s.links.BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false))
	if err != nil {
		return nil, markPermanent(err)
	}
	if matched := int(result.MatchedCount); matched == 0 || matched == len(writes) {
		return slices.Repeat([]bool{matched > 0}, len(writes)), nil
	}
	// The answer does not say which writes matched, so see what is there.
	standing, err := s.peek(ctx, mapped(documents, idOf))
	return mapped(documents, func(d *linkDocument) bool {
		now := standing[d.ID]
		return now != nil && now.Version == d.Version+1 && now.URL == d.URL && bytes.Equal(now.Options, d.Options)
	}), err
}

func (d *linkDocument) atVersion() bson.D { return doc(is("_id", d.ID), is("version", d.Version)) }

// update returns the operators that store what may change in a link.
func (d *linkDocument) update() bson.D {
	set, unset := doc(is("url", d.URL), is("version", d.Version+1)), doc()
	put := func(field bson.E, present bool) {
		if present {
			set = append(set, field)
		} else {
			unset = append(unset, is(field.Key, ""))
		}
	}
	put(is("options", d.Options), len(d.Options) > 0)
	put(is("tags", d.Tags), len(d.Tags) > 0)
	put(is("destination", d.Destination), d.Destination != 0)
	put(is("request", d.Request), d.Request != 0)
	return doc(is("$set", set), is("$unset", unset))
}
