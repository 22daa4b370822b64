package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"duan/internal/testlab/launch"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"
	"golang.org/x/sync/errgroup"
)

// MongoProcess is a mongod or a mongos.
type MongoProcess struct {
	*Process
	// Client talks to this process alone.
	Client *mongo.Client
}

func (l *Lab) newMongo(name string, server program) (*MongoProcess, error) {
	path, err := server.find()
	if err != nil {
		return nil, err
	}
	p, err := l.newProcess(name)
	if err != nil {
		return nil, err
	}
	p.argv = []string{path, "--bind_ip", "127.0.0.1", "--port", portOf(p.Address), "--nounixsocket", "--quiet", "--setParameter", "diagnosticDataCollectionEnabled=false"}
	client, err := mongo.Connect(options.Client().SetHosts([]string{p.Address}).SetDirect(true).SetServerSelectionTimeout(5 * time.Second))
	if err != nil {
		return nil, err
	}
	l.onClose(func() {
		// The server is about to be killed, so its sessions need no ending.
		ctx, cancel := context.WithCancel(context.Background())
		cancel()
		_ = client.Disconnect(ctx)
	})
	return &MongoProcess{p, client}, nil
}

func command[V any](name string, value V) bson.D { return bson.D{{Key: name, Value: value}} }

func (m *MongoProcess) admin(ctx context.Context, command bson.D) *mongo.SingleResult {
	return m.Client.Database("admin").RunCommand(ctx, command)
}

// ReplicaSet is a MongoDB replica set that elects a new primary in about 2 seconds.
type ReplicaSet struct {
	Name    string
	Members []*MongoProcess
}

type setConfig struct {
	Name         string         `bson:"_id"`
	ConfigServer bool           `bson:"configsvr"`
	Members      []memberConfig `bson:"members"`
	Settings     setSettings    `bson:"settings"`
}

type memberConfig struct {
	ID   int    `bson:"_id"`
	Host string `bson:"host"`
}

type setSettings struct {
	ElectionTimeout   int `bson:"electionTimeoutMillis"`
	HeartbeatInterval int `bson:"heartbeatIntervalMillis"`
}

// The parts that a replica set can play in a sharded cluster, as flags of mongod.
const (
	asConfigServer = "--configsvr"
	asShard        = "--shardsvr"
)

// ReplicaSet starts a replica set that is no part of a sharded cluster.
func (l *Lab) ReplicaSet(ctx context.Context, members int) (*ReplicaSet, error) {
	return l.startSet(ctx, "duan", members, "")
}

func (l *Lab) startSet(ctx context.Context, name string, members int, part string) (*ReplicaSet, error) {
	set := &ReplicaSet{Name: name}
	config := setConfig{Name: name, ConfigServer: part == asConfigServer, Settings: setSettings{2000, 500}}
	for i := range members {
		m, err := l.newMongo("mongod-"+name, mongod)
		if err != nil {
			return nil, err
		}
		m.argv = append(m.argv, "--replSet", name, "--dbpath", m.Dir, "--wiredTigerCacheSizeGB", "0.25", "--oplogSize", "128")
		if part != "" {
			m.argv = append(m.argv, part)
		}
		set.Members, config.Members = append(set.Members, m), append(config.Members, memberConfig{i, m.Address})
	}
	var starting errgroup.Group
	for _, m := range set.Members {
		starting.Go(func() error { return m.Start(ctx) })
	}
	if err := starting.Wait(); err != nil {
		return nil, err
	}
	if err := set.Members[0].admin(ctx, command("replSetInitiate", config)).Err(); err != nil {
		return nil, fmt.Errorf("initiating the replica set %s: %w", name, err)
	}
	_, err := set.Primary(ctx)
	return set, err
}

// Primary waits until a member takes writes, and returns it.
func (s *ReplicaSet) Primary(ctx context.Context) (primary *MongoProcess, err error) {
	err = launch.Await(ctx, func(ctx context.Context) error {
		for _, primary = range s.Members {
			var hello struct {
				Writable bool `bson:"isWritablePrimary"`
			}
			if primary.listens(ctx) == nil && primary.admin(ctx, command("hello", 1)).Decode(&hello) == nil && hello.Writable {
				return nil
			}
		}
		return errors.New("the replica set " + s.Name + " has no primary")
	})
	return primary, err
}

func (s *ReplicaSet) hosts() string {
	var hosts []string
	for _, m := range s.Members {
		hosts = append(hosts, m.Address)
	}
	return strings.Join(hosts, ",")
}

// NewStore returns the URL of an empty database, in a set that is no shard.
func (s *ReplicaSet) NewStore() string {
	return "mongodb://" + s.hosts() + "/" + newDatabaseName() + "?replicaSet=" + s.Name
}
