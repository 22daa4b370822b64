package mongostore

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"duan/internal/store"
)

// formatDocument is written last, once the rest of the schema is in place.
type formatDocument struct {
	Version int64 `bson:"version"`
	Sharded bool  `bson:"sharded"`
}

func (s *Store) setUp(ctx context.Context, db *mongo.Database) error {
	var hello struct {
		Message string `bson:"msg"`
		Set     string `bson:"setName"`
	}
	if err := db.RunCommand(ctx, doc(is("hello", 1))).Decode(&hello); err != nil {
		return err
	}
	want := formatDocument{Version: store.Format, Sharded: hello.Message == "isdbgrid"}
	if !want.Sharded && hello.Set == "" {
		return errors.New("MongoDB must be a replica set, even of one member, or a sharded cluster")
	}
	formats, id := db.Collection("duan_format"), doc(is("_id", "format"))
	var found formatDocument
	if err := formats.FindOne(ctx, id).Decode(&found); err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return err
	}
	if found.Version > store.Format {
		return fmt.Errorf("%w (its format is %d, and this version reads up to %d)", store.ErrTooNew, found.Version, store.Format)
	} else if found == want {
		return nil
	}
	// Every step can be repeated, and one fails if another node is at the same.
	for tries := 1; ; tries++ {
		err := s.makeSchema(ctx, want.Sharded)
		if err == nil {
			_, err = formats.ReplaceOne(ctx, id, want, options.Replace().SetUpsert(true))
		}
		if err == nil || tries == 20 || ctx.Err() != nil {
			return err
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// The names of the indexes that listings use are the fields that they start with.
func listIndex(field string, partial bool) mongo.IndexModel {
	index := mongo.IndexModel{Keys: doc(is("created", 1), is("_id", 1)), Options: options.Index().SetName(field)}
	if field != "created" {
		index.Keys = doc(is(field, 1), is("created", 1), is("_id", 1))
	}
	if partial {
		index.Options.SetPartialFilterExpression(doc(exists(field)))
	}
	return index
}

func exists(field string) bson.E { return is(field, doc(is("$exists", true))) }

func (s *Store) makeSchema(ctx context.Context, sharded bool) error {
	for _, c := range []struct {
		*mongo.Collection
		shardKey string
		indexes  []mongo.IndexModel
	}{
		{s.links, "_id", []mongo.IndexModel{
			listIndex("created", false), listIndex("owner", false),
			listIndex("channel", true), listIndex("tags", true), listIndex("destination", true),
		}},
		{s.claims, "_id", nil},
		{s.counts, "subject", []mongo.IndexModel{
			{Keys: doc(is("subject", 1), is("quarter", 1))},
			{Keys: doc(is("loose", 1), is("quarter", 1))},
		}},
		// Records are few, and are listed in order, so they stay on one shard.
		{s.records, "", nil},
		{s.senders, "", nil},
	} {
		if err := c.Database().CreateCollection(ctx, c.Name()); err != nil && !hasCode(err, namespaceExists) {
			return err
		}
		if sharded && c.shardKey != "" {
			key := doc(is(c.shardKey, "hashed"))
			if _, err := c.Indexes().CreateOne(ctx, mongo.IndexModel{Keys: key}); err != nil {
				return err
			}
			command := doc(is("shardCollection", c.Database().Name()+"."+c.Name()), is("key", key))
			if err := s.client.Database("admin").RunCommand(ctx, command).Err(); err != nil {
				return err
			}
		}
		if len(c.indexes) > 0 {
			if _, err := c.Indexes().CreateMany(ctx, c.indexes); err != nil {
				return err
			}
		}
	}
	return nil
}

const namespaceExists = 48

func hasCode(err error, code int) bool {
	cause, ok := errors.AsType[mongo.ServerError](err)
	return ok && cause.HasErrorCode(code)
}
