package main

import (
	"context"
	"fmt"
	"time"

	"duan/internal/testlab/cluster"
)

type engine string

const (
	sqlite   engine = "sqlite"
	postgres        = engine(cluster.Postgres)
	mysql           = engine(cluster.MySQL)
	mariadb         = engine(cluster.MariaDB)
	mongodb         = engine(cluster.MongoDB)
)

var engines = []engine{sqlite, postgres, mysql, mariadb, mongodb}

func (e engine) isShared() bool { return e != sqlite }

func (e engine) isEmbedded() bool { return e == sqlite }

func (e engine) hasStandby() bool { return e.isShared() && e != mariadb }

func (e engine) nodes() int {
	if e.isShared() {
		return 2
	}
	return 1
}

// sharedStore is a database that the nodes reach over the network.
type sharedStore struct {
	url string
	// hosts are the addresses in url.
	hosts []string
	// front returns the server that the nodes now talk to.
	front func() *cluster.Process
	// failOver is nil if there is no standby.
	failOver func(context.Context) error
}

func startStore(ctx context.Context, lab *cluster.Lab, e engine) (*sharedStore, error) {
	switch e {
	case postgres:
		return startPair(ctx, lab.PostgresPair)
	case mysql:
		return startPair(ctx, lab.MySQLPair)
	case mariadb:
		return startMariaDB(ctx, lab)
	case mongodb:
		return startMongoDB(ctx, lab)
	}
	return nil, fmt.Errorf("there is no engine %q: choose from %v", e, engines)
}

func startPair(ctx context.Context, start func(context.Context) (*cluster.Pair, error)) (*sharedStore, error) {
	pair, err := start(ctx)
	if err != nil {
		return nil, err
	}
	url, err := pair.NewStore(ctx)
	return &sharedStore{
		url:      pair.WithBothHosts(url),
		hosts:    []string{pair.Primary.Address, pair.Standby.Address},
		front:    func() *cluster.Process { return pair.Primary.Process },
		failOver: pair.Swap,
	}, err
}

func startMariaDB(ctx context.Context, lab *cluster.Lab) (*sharedStore, error) {
	server, err := lab.MariaDB(ctx)
	if err != nil {
		return nil, err
	}
	url, err := server.NewStore(ctx)
	return &sharedStore{
		url:   url,
		hosts: []string{server.Address},
		front: func() *cluster.Process { return server.Process },
	}, err
}

// startMongoDB starts two shards, of which the first can fail over.
func startMongoDB(ctx context.Context, lab *cluster.Lab) (*sharedStore, error) {
	mongo, err := lab.ShardedMongo(ctx, 3, 1)
	if err != nil {
		return nil, err
	}
	url, err := mongo.NewStore(ctx)
	return &sharedStore{
		url:      url,
		hosts:    []string{mongo.Router.Address},
		front:    func() *cluster.Process { return mongo.Router.Process },
		failOver: func(ctx context.Context) error { return replacePrimary(ctx, mongo.Shards[0]) },
	}, err
}

// replacePrimary kills a primary, and starts it again once another has been elected.
func replacePrimary(ctx context.Context, set *cluster.ReplicaSet) error {
	old, err := set.Primary(ctx)
	if err != nil {
		return err
	}
	old.Kill()
	if _, err := set.Primary(ctx); err != nil {
		return err
	}
	return old.Start(ctx)
}

// crash kills a server, and starts it again after a while.
func crash(ctx context.Context, server *cluster.Process, down time.Duration) error {
	server.Kill()
	sleep(ctx, down)
	return server.Start(ctx)
}
