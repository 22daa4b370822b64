package server

import (
	"context"
	"errors"
	"strings"

	"duan/internal/store"
	"duan/internal/store/sqlstore"
)

// OpenStore opens, and if need be sets up, the store that a --store URL names.
func OpenStore(ctx context.Context, address string) (store.Store, error) {
	scheme, rest, _ := strings.Cut(address, ":")
	if scheme == "sqlite" && rest != "" {
		return sqlstore.OpenSQLite(ctx, strings.TrimPrefix(rest, "//"))
	}
	// The address is not repeated, since it may hold a password.
	return nil, errors.New("--store must be sqlite:PATH")
}
