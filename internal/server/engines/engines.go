// Package engines opens the store that an address names. It is the one place that lists the engines.
package engines

import (
	"context"
	"errors"
	"strings"

	"duan/internal/store"
	"duan/internal/store/mongostore"
	"duan/internal/store/sqlstore"
)

// opener opens the store that a URL names.
type opener func(ctx context.Context, address string) (store.Store, error)

func openerOf[S store.Store](open func(context.Context, string) (S, error)) opener {
	return func(ctx context.Context, address string) (store.Store, error) { return open(ctx, address) }
}

// engine is the two ways of opening a kind of store.
type engine struct{ open, read opener }

// sharedEngine returns the engine of a URL that names a database server.
func sharedEngine(address string) (_ engine, found bool) {
	switch scheme, _, _ := strings.Cut(address, "://"); scheme {
	case "postgres", "postgresql":
		return engine{openerOf(sqlstore.OpenPostgres), openerOf(sqlstore.ReadPostgres)}, true
	case "mysql", "mariadb":
		return engine{openerOf(sqlstore.OpenMySQL), openerOf(sqlstore.ReadMySQL)}, true
	case "mongodb", "mongodb+srv":
		return engine{openerOf(mongostore.Open), openerOf(mongostore.Read)}, true
	}
	return engine{}, false
}

// Open opens the store that a URL names, and sets it up or migrates it if need be.
func Open(ctx context.Context, address string) (store.Store, error) {
	if path, isFile := SQLitePath(address); isFile {
		return sqlstore.OpenSQLite(ctx, path)
	}
	if engine, found := sharedEngine(address); found {
		return engine.open(ctx, address)
	}
	return nil, errStoreURL
}

// Read opens the store that a URL names for reading, in the format that it
// has. It neither migrates the store nor fences off its servers.
func Read(ctx context.Context, address string) (store.Store, error) {
	if path, isFile := SQLitePath(address); isFile {
		return sqlstore.ReadSQLite(ctx, path)
	}
	if engine, found := sharedEngine(address); found {
		return engine.read(ctx, address)
	}
	return nil, errStoreURL
}

// errStoreURL does not repeat the address, which may hold a password.
var errStoreURL = errors.New("a store, as for --store, is sqlite:PATH, or a postgres://, mysql:// or mongodb:// URL")
