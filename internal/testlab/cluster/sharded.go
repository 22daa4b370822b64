package cluster

import (
	"context"
	"fmt"

	"duan/internal/testlab/launch"

	"go.mongodb.org/mongo-driver/v2/bson"
	"golang.org/x/sync/errgroup"
)

// ShardedMongo is a sharded MongoDB cluster with one config server and one router.
type ShardedMongo struct {
	Router *MongoProcess
	Shards []*ReplicaSet
}

// ShardedMongo starts a cluster. Each number is the members of one shard.
func (l *Lab) ShardedMongo(ctx context.Context, shards ...int) (*ShardedMongo, error) {
	router, err := l.newMongo("mongos", mongos)
	if err != nil {
		return nil, err
	}
	m := &ShardedMongo{Router: router, Shards: make([]*ReplicaSet, len(shards))}
	var starting errgroup.Group
	starting.Go(func() error {
		config, err := l.startSet(ctx, "config", 1, asConfigServer)
		if err != nil {
			return err
		}
		router.argv = append(router.argv, "--configdb", config.Name+"/"+config.hosts())
		return router.Start(ctx)
	})
	for i, members := range shards {
		starting.Go(func() (err error) {
			m.Shards[i], err = l.startSet(ctx, fmt.Sprint("shard", i+1), members, asShard)
			return err
		})
	}
	if err := starting.Wait(); err != nil {
		return nil, err
	}
	for _, shard := range m.Shards {
		if err := m.join(ctx, shard); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *ShardedMongo) join(ctx context.Context, shard *ReplicaSet) error {
	return launch.Await(ctx, func(ctx context.Context) error {
		return m.Router.admin(ctx, command("addShard", shard.Name+"/"+shard.hosts())).Err()
	})
}

// AddShard adds a shard of one member.
func (m *ShardedMongo) AddShard(ctx context.Context) (*ReplicaSet, error) {
	shard, err := m.Router.lab.startSet(ctx, fmt.Sprint("shard", len(m.Shards)+1), 1, asShard)
	if err != nil {
		return nil, err
	}
	m.Shards = append(m.Shards, shard)
	return shard, m.join(ctx, shard)
}

// MoveLinks moves a range of a store's links to a shard, as the balancer does
// once the shards differ by hundreds of megabytes.
func (m *ShardedMongo) MoveLinks(ctx context.Context, store string, to *ReplicaSet) error {
	move := append(command("moveRange", Database(store)+".duan_links"),
		bson.E{Key: "min", Value: command("_id", int64(1)<<62)}, bson.E{Key: "toShard", Value: to.Name})
	return launch.Await(ctx, func(ctx context.Context) error { return m.Router.admin(ctx, move).Err() })
}

// NewStore implements Server.
func (m *ShardedMongo) NewStore(context.Context) (string, error) {
	return "mongodb://" + m.Router.Address + "/" + newDatabaseName(), nil
}

// Spread returns how many of a store's links each shard holds. For a while after
// a move, the shard that they left counts them too.
func (m *ShardedMongo) Spread(ctx context.Context, store string) ([]int64, error) {
	counts := make([]int64, len(m.Shards))
	for i, shard := range m.Shards {
		primary, err := shard.Primary(ctx)
		if err != nil {
			return nil, err
		}
		if counts[i], err = primary.Client.Database(Database(store)).Collection("duan_links").EstimatedDocumentCount(ctx); err != nil {
			return nil, err
		}
	}
	return counts, nil
}

// Size implements Server. It leaves out the room in the files that is free for reuse.
func (m *ShardedMongo) Size(ctx context.Context, store string) (int64, error) {
	if err := m.Router.admin(ctx, command("fsync", 1)).Err(); err != nil {
		return 0, err
	}
	var stats struct {
		Total float64 `bson:"totalSize"`
		Free  float64 `bson:"totalFreeStorageSize"`
	}
	ask := append(command("dbStats", 1), bson.E{Key: "freeStorage", Value: 1})
	err := m.Router.Client.Database(Database(store)).RunCommand(ctx, ask).Decode(&stats)
	return int64(stats.Total - stats.Free), err
}
