package sqlstore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
)

// parsePostgresURL's errors do not repeat the address, which may hold a password.
func parsePostgresURL(address string) (*pgx.ConnConfig, error) {
	config, err := pgx.ParseConfig(address)
	if err == nil {
		return config, nil
	}
	if cause, ok := errors.AsType[*pgconn.ParseConfigError](err); ok {
		cause.ConnString = ""
		why := strings.TrimPrefix(cause.Error(), "cannot parse ``: ")
		if !strings.HasPrefix(why, "failed to parse as") {
			return nil, fmt.Errorf("the store's URL cannot be used: %s", why)
		}
	}
	return nil, errors.New("the store's URL cannot be read; write it like postgres://USER:PASSWORD@HOST:5432/DATABASE")
}

// postgresServers gives each host a connector of its own. pgx would try the hosts
// in the same order every time, and so never get past a silent one.
func postgresServers(config *pgx.ConnConfig) []server {
	// primaryConn asks its own question, which has a timeout.
	noPing := stdlib.OptionShouldPing(func(context.Context, stdlib.ShouldPingParams) bool { return false })
	var servers []server
	for _, attempt := range postgresAttempts(config) {
		address := addressOf(attempt)
		if slices.ContainsFunc(servers, func(s server) bool { return s.address == address }) {
			continue
		}
		own := config.Copy()
		attempts := slices.DeleteFunc(postgresAttempts(own), func(a *pgconn.FallbackConfig) bool {
			return addressOf(a) != address
		})
		own.Host, own.Port, own.TLSConfig = attempts[0].Host, attempts[0].Port, attempts[0].TLSConfig
		own.Fallbacks = attempts[1:]
		// This is target_session_attrs, whose work primary does.
		own.ValidateConnect = nil
		servers = append(servers, server{address, stdlib.GetConnector(*own, noPing)})
	}
	return servers
}

// postgresAttempts lists a host twice if sslmode allows it both with TLS and without.
func postgresAttempts(config *pgx.ConnConfig) []*pgconn.FallbackConfig {
	first := &pgconn.FallbackConfig{Host: config.Host, Port: config.Port, TLSConfig: config.TLSConfig}
	return append([]*pgconn.FallbackConfig{first}, config.Fallbacks...)
}

func addressOf(attempt *pgconn.FallbackConfig) string {
	_, address := pgconn.NetworkAddress(attempt.Host, attempt.Port)
	return address
}
