package cluster

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
)

// dumpedCollection is one line of a dump of MongoDB, in Extended JSON.
type dumpedCollection struct {
	Name      string   `bson:"name"`
	ShardKey  bson.D   `bson:"shardKey,omitempty"`
	Indexes   []bson.D `bson:"indexes"`
	Documents []bson.D `bson:"documents"`
}

// Dump implements Dumper. It leaves out views and validators, which only a store
// that has been migrated has.
func (m *ShardedMongo) Dump(ctx context.Context, store string) (string, error) {
	db := m.Router.Client.Database(Database(store))
	names, err := db.ListCollectionNames(ctx, command("type", "collection"))
	if err != nil {
		return "", err
	}
	slices.Sort(names)
	var dump strings.Builder
	for _, name := range names {
		c, err := dumpCollection(ctx, db.Collection(name))
		if err != nil {
			return "", err
		}
		line, err := bson.MarshalExtJSON(c, true, false)
		if err != nil {
			return "", err
		}
		fmt.Fprintf(&dump, "%s\n", line)
	}
	return dump.String(), nil
}

func dumpCollection(ctx context.Context, c *mongo.Collection) (dumped dumpedCollection, err error) {
	var sharding struct {
		Key bson.D `bson:"key"`
	}
	catalog := c.Database().Client().Database("config").Collection("collections")
	err = catalog.FindOne(ctx, command("_id", c.Database().Name()+"."+c.Name())).Decode(&sharding)
	if err != nil && !errors.Is(err, mongo.ErrNoDocuments) {
		return dumped, err
	}
	dumped = dumpedCollection{Name: c.Name(), ShardKey: sharding.Key}
	indexes, err := c.Indexes().List(ctx)
	if err != nil {
		return dumped, err
	}
	if err := indexes.All(ctx, &dumped.Indexes); err != nil {
		return dumped, err
	}
	documents, err := c.Find(ctx, bson.D{}, options.Find().SetSort(command("_id", 1)))
	if err != nil {
		return dumped, err
	}
	err = documents.All(ctx, &dumped.Documents)
	return dumped, err
}

// Load implements Dumper.
func (m *ShardedMongo) Load(ctx context.Context, store, dump string) error {
	for line := range strings.Lines(dump) {
		var c dumpedCollection
		if err := bson.UnmarshalExtJSON([]byte(line), true, &c); err != nil {
			return err
		}
		if err := m.loadCollection(ctx, m.Router.Client.Database(Database(store)), c); err != nil {
			return fmt.Errorf("loading %s: %w", c.Name, err)
		}
	}
	return nil
}

func (m *ShardedMongo) loadCollection(ctx context.Context, db *mongo.Database, c dumpedCollection) error {
	index := append(command("createIndexes", c.Name), bson.E{Key: "indexes", Value: c.Indexes})
	if err := db.RunCommand(ctx, index).Err(); err != nil {
		return err
	}
	if len(c.ShardKey) > 0 {
		shard := append(command("shardCollection", db.Name()+"."+c.Name), bson.E{Key: "key", Value: c.ShardKey})
		if err := m.Router.admin(ctx, shard).Err(); err != nil {
			return err
		}
	}
	if len(c.Documents) == 0 {
		return nil
	}
	_, err := db.Collection(c.Name).InsertMany(ctx, c.Documents)
	return err
}
