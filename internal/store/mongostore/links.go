package mongostore

import (
	"context"
	"errors"
	"slices"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/link"
	"duan/internal/store"
)

type linkDocument struct {
	ID          text     `bson:"_id"`
	Code        string   `bson:"code"`
	URL         string   `bson:"url"`
	Owner       int64    `bson:"owner"`
	Created     int64    `bson:"created"`
	Channel     string   `bson:"channel,omitempty"`
	Tags        []string `bson:"tags,omitempty"`
	Destination int64    `bson:"destination,omitempty"`
	Request     int64    `bson:"request,omitempty"`
	Fold        string   `bson:"fold,omitempty"`
	Used        int64    `bson:"used,minsize"`
	Version     int64    `bson:"version,minsize"`
	Options     []byte   `bson:"options,omitempty"`
	// Pending and Token are set until the link has won its claims.
	Pending bool `bson:"pending,omitempty"`
	Token   text `bson:"token,omitempty"`
}

func documentOf(r *store.Row) (*linkDocument, error) {
	encoded, err := r.EncodeOptions()
	d := &linkDocument{
		ID: textOf(r.ID), Code: r.Code, URL: r.LongURL, Owner: int64(r.Owner), Created: r.CreatedAt.UnixMicro(),
		Channel: r.Channel, Tags: termsOf(r), Destination: r.Digest.Destination, Request: r.Digest.Request, Fold: r.Fold,
		Used: r.Used, Version: r.Version, Options: encoded, Token: textOf(r.Token),
	}
	d.Pending = d.claims() != [3]text{}
	return d, err
}

func (d *linkDocument) row() (*store.Row, error) {
	r := &store.Row{ID: store.ID(d.ID.raw()), Digest: d.digest(), Fold: d.Fold, Version: d.Version}
	r.Link = link.Link{
		Ref: link.Ref{Domain: r.ID.Domain(), Code: d.Code}, LongURL: d.URL, Owner: link.Owner(d.Owner),
		CreatedAt: time.UnixMicro(d.Created).UTC(), Channel: d.Channel, Used: d.Used,
	}
	return r, r.DecodeOptions(d.Options)
}

func (d *linkDocument) digest() store.Digest {
	return store.Digest{Destination: d.Destination, Request: d.Request}
}

// same is store.Row.Same.
func (d *linkDocument) same(other *linkDocument) bool {
	return other != nil && d.ID == other.ID && d.Created == other.Created && d.Owner == other.Owner && d.URL == other.URL
}

func idOf(d *linkDocument) text { return d.ID }

func byID(ids []text) bson.D {
	if len(ids) == 1 {
		return doc(is("_id", ids[0]))
	}
	return doc(in("_id", ids))
}

// peek returns links as they stand, pending ones too.
func (s *Store) peek(ctx context.Context, ids []text) (map[text]*linkDocument, error) {
	found := make(map[text]*linkDocument, len(ids))
	if len(ids) == 0 {
		return found, nil
	}
	documents, err := find[linkDocument](ctx, s.links, byID(ids))
	for _, d := range documents {
		found[d.ID] = d
	}
	return found, err
}

// settlePending settles those of the links that are pending, and reports whether
// there were any. The caller then reads again, since some may be gone.
func (s *Store) settlePending(ctx context.Context, documents []*linkDocument) (bool, error) {
	pending := slices.DeleteFunc(slices.Clone(documents), func(d *linkDocument) bool { return d == nil || !d.Pending })
	if len(pending) == 0 {
		return false, nil
	}
	_, err := s.settle(ctx, pending)
	return true, err
}

// read returns the settled link, or nil, for each id in turn.
func (s *Store) read(ctx context.Context, ids []text) ([]*linkDocument, error) {
	for {
		found, err := s.peek(ctx, ids)
		if err != nil {
			return nil, err
		}
		documents := store.InOrder(ids, found)
		if again, err := s.settlePending(ctx, documents); err != nil || !again {
			return documents, err
		}
	}
}

func rowsOf(documents []*linkDocument, err error) ([]*store.Row, error) {
	rows := make([]*store.Row, len(documents))
	for i, d := range documents {
		if d != nil && err == nil {
			rows[i], err = d.row()
		}
	}
	return rows, err
}

func only(rows []*store.Row, err error) (*store.Row, error) {
	if err != nil {
		return nil, err
	} else if rows[0] == nil {
		return nil, store.ErrNotFound
	}
	return rows[0], nil
}

// Get implements store.Links.
func (s *Store) Get(ctx context.Context, id store.ID) (*store.Row, error) {
	return only(s.GetMany(ctx, []store.ID{id}))
}

// GetMany implements store.Links.
func (s *Store) GetMany(ctx context.Context, ids []store.ID) ([]*store.Row, error) {
	return rowsOf(s.read(ctx, mapped(ids, textOf)))
}

// List implements store.Links.
func (s *Store) List(ctx context.Context, q store.Query) ([]*store.Row, error) {
	filter, index := doc(), "created"
	switch {
	case q.Owner != 0:
		filter = doc(is("owner", int64(q.Owner)))
	case q.Channel != "":
		filter = doc(is("channel", q.Channel))
	case q.Term() != "":
		filter = doc(is("tags", q.Term()))
	case q.Destination != 0:
		filter = doc(is("destination", q.Destination))
	}
	if len(filter) > 0 {
		index = filter[0].Key
	}
	if more := narrowing(&q); len(more) > 0 {
		filter = append(filter, is("$and", more))
	}
	order := options.Find().SetSort(doc(is("created", -1), is("_id", -1))).SetHint(index)
	order.SetSkip(int64(q.Skip)).SetLimit(int64(q.Limit))
	for {
		documents, err := s.findPage(ctx, &q, filter, order)
		if err != nil {
			return nil, err
		}
		if again, err := s.settlePending(ctx, documents); err != nil || !again {
			return rowsOf(documents, err)
		}
	}
}

// ByExternalIDs implements store.Links. It leaves out links that are still being made, which nobody has been given.
func (s *Store) ByExternalIDs(ctx context.Context, externalIDs []string, visit func(*store.Row)) error {
	if len(externalIDs) == 0 {
		return nil
	}
	filter := doc(in("tags", mapped(externalIDs, store.ExternalIDTerm)))
	cursor, err := s.links.Find(ctx, filter, options.Find().SetHint("tags"))
	return each(ctx, cursor, err, func(d *linkDocument) error {
		if d.Pending {
			return nil
		}
		row, err := d.row()
		if err == nil {
			visit(row)
		}
		return err
	})
}

// findPage reads a list's documents, until they make it full.
func (s *Store) findPage(ctx context.Context, q *store.Query, filter bson.D, order *options.FindOptionsBuilder) ([]*linkDocument, error) {
	var page []*linkDocument
	size := 0
	cursor, err := s.links.Find(ctx, filter, order.SetBatchSize(10_000))
	err = each(ctx, cursor, err, func(d *linkDocument) error {
		page = append(page, d)
		if q.Bytes == 0 {
			return nil
		}
		r, err := d.row()
		if err != nil {
			return err
		}
		size += r.Size()
		if q.Full(size) {
			return store.ErrFull
		}
		return nil
	})
	if errors.Is(err, store.ErrFull) {
		return page, nil
	}
	return page, err
}

// Between implements store.Links.
func (s *Store) Between(ctx context.Context, from, to store.ID, limit int) ([]*store.Row, error) {
	filter := doc(is("_id", doc(is("$gte", textOf(from)), is("$lt", textOf(to)))))
	order := options.Find().SetSort(doc(is("_id", 1))).SetLimit(int64(limit))
	for {
		documents, err := s.findPage(ctx, &store.Query{}, filter, order)
		if err != nil {
			return nil, err
		}
		if again, err := s.settlePending(ctx, documents); err != nil || !again {
			return rowsOf(documents, err)
		}
	}
}

// HasLinks implements store.Links.
func (s *Store) HasLinks(ctx context.Context, domain string) (bool, error) {
	filter := doc(is("_id", doc(is("$gte", textOf(domain+"\x01")), is("$lt", textOf(domain+"\x03")))))
	found, err := find[linkDocument](ctx, s.links, filter, options.Find().SetLimit(1))
	return len(found) > 0, err
}

// UseVisit implements store.Links.
func (s *Store) UseVisit(ctx context.Context, id store.ID, limit int64) (bool, error) {
	result, err := s.links.UpdateOne(ctx, doc(is("_id", textOf(id)), is("used", doc(is("$lt", limit)))), doc(is("$inc", doc(is("used", 1)))))
	return err == nil && result.MatchedCount == 1, markPermanent(err)
}
