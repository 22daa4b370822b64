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

// OpenStore opens, and if need be sets up, the store that a URL names.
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
	// The address is not repeated, since it may hold a password.
	return nil, errors.New("a store, as for --store, is sqlite:PATH, or a postgres://, mysql:// or mongodb:// URL")
}
