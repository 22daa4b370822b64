package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
)

// Engine is a kind of store that nodes can share.
type Engine string

// The engines.
const (
	Postgres Engine = "postgres"
	MariaDB  Engine = "mariadb"
	MySQL    Engine = "mysql"
	// MongoDB is sharded, with two shards of one member each.
	MongoDB Engine = "mongodb"
)

// Engines lists them all.
var Engines = []Engine{Postgres, MariaDB, MySQL, MongoDB}

// Server is a running engine.
type Server interface {
	// NewStore returns the URL of an empty database, as --store takes it.
	NewStore(ctx context.Context) (string, error)
	// Size returns the bytes that a store's tables and indexes take on disk, in
	// one copy and without the engine's logs.
	Size(ctx context.Context, store string) (int64, error)
}

// Start starts an engine.
func (l *Lab) Start(ctx context.Context, engine Engine) (Server, error) {
	switch engine {
	case Postgres:
		return l.Postgres(ctx)
	case MariaDB:
		return l.MariaDB(ctx)
	case MySQL:
		return l.MySQL(ctx)
	case MongoDB:
		return l.ShardedMongo(ctx, 1, 1)
	}
	return nil, fmt.Errorf("there is no engine %q: choose from %v", engine, Engines)
}

func newDatabaseName() string { return "duan_" + strings.ToLower(rand.Text()[:10]) }

// Database returns the name of the database in a URL from NewStore.
func Database(store string) string {
	name, _, _ := strings.Cut(store[strings.LastIndexByte(store, '/')+1:], "?")
	return name
}
