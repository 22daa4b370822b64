package server

import (
	"context"
	"errors"
	"strings"

	"duan/internal/store"
	"duan/internal/store/mongostore"
	"duan/internal/store/sqlstore"
)

// SQLitePath returns the file that a store's URL names, if it names one.
func SQLitePath(address string) (string, bool) {
	path, isFile := strings.CutPrefix(address, "sqlite:")
	return strings.TrimPrefix(path, "//"), isFile && path != ""
}

// OpenStore opens the store that a URL names, and sets it up or migrates it if need be.
func OpenStore(ctx context.Context, address string) (store.Store, error) {
	if path, isFile := SQLitePath(address); isFile {
		return sqlstore.OpenSQLite(ctx, path)
	}
	switch scheme, _, _ := strings.Cut(address, "://"); scheme {
	case "postgres", "postgresql":
		return sqlstore.OpenPostgres(ctx, address)
	case "mysql", "mariadb":
		return sqlstore.OpenMySQL(ctx, address)
	case "mongodb", "mongodb+srv":
		return mongostore.Open(ctx, address)
	}
	return nil, errStoreURL
}

// ReadStore opens the store that a URL names for reading, in the format that it
// has. It neither migrates the store nor fences off its servers.
func ReadStore(ctx context.Context, address string) (store.Store, error) {
	if path, isFile := SQLitePath(address); isFile {
		return sqlstore.ReadSQLite(ctx, path)
	}
	switch scheme, _, _ := strings.Cut(address, "://"); scheme {
	case "postgres", "postgresql":
		return sqlstore.ReadPostgres(ctx, address)
	case "mysql", "mariadb":
		return sqlstore.ReadMySQL(ctx, address)
	case "mongodb", "mongodb+srv":
		return mongostore.Read(ctx, address)
	}
	return nil, errStoreURL
}

// errStoreURL does not repeat the address, which may hold a password.
var errStoreURL = errors.New("a store, as for --store, is sqlite:PATH, or a postgres://, mysql:// or mongodb:// URL")
