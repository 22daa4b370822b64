package redis

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strings"
	"time"

	"github.com/redis/go-redis/v9"
)

// These hold unless the URL has options for them.
const (
	defaultRetries     = 1
	defaultDialTimeout = time.Second
	defaultPoolSize    = 32
)

// replicaOptions would send commands to replicas, where counts and rates lag or
// cannot be written.
var replicaOptions = []string{"replica_only", "read_only", "route_by_latency", "route_randomly"}

var errAddress = errors.New("write it like redis://HOST:6379, redis+cluster://HOST:6379?addr=HOST2:6379 " +
	"or redis+sentinel://HOST:26379?master_name=NAME&addr=HOST2:26379")

// Address is the value of --redis.
type Address struct {
	newClient func() redis.UniversalClient
	// ignored names the URL's options that have no effect.
	ignored []string
}

// ParseAddress reads the value of --redis. Its errors do not repeat it, since it
// may hold a password.
func ParseAddress(text string) (*Address, error) {
	u, err := url.Parse(text)
	if err != nil || !strings.Contains(text, "://") {
		return nil, errAddress
	}
	scheme, mode, _ := strings.Cut(u.Scheme, "+")
	u.Scheme = strings.Replace(scheme, "valkey", "redis", 1)
	a := new(Address)
	query := u.Query()
	for _, name := range replicaOptions {
		if query.Has(name) {
			a.ignored = append(a.ignored, name)
			query.Del(name)
		}
	}
	// A password that is not escaped can spill into what the driver complains of.
	mayHoldPassword := strings.Contains(u.Path+u.RawQuery, "@") || query.Has("password")
	u.RawQuery = query.Encode()
	switch mode {
	case "":
		err = a.single(u.String())
	case "cluster":
		err = a.cluster(u.String())
	case "sentinel":
		err = a.sentinel(u.String())
	default:
		return nil, errAddress
	}
	switch {
	case err == nil:
		return a, nil
	case mayHoldPassword:
		return nil, errAddress
	}
	return nil, fmt.Errorf("%s; %w", strings.TrimPrefix(err.Error(), "redis: "), errAddress)
}

func (a *Address) single(address string) error {
	o, err := redis.ParseURL(address)
	if err != nil {
		return err
	}
	o.ContextTimeoutEnabled = true
	setDefaults(&o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.DialTimeout)
	a.newClient = func() redis.UniversalClient { return redis.NewClient(o) }
	return nil
}

func (a *Address) cluster(address string) error {
	o, err := redis.ParseClusterURL(address)
	if err != nil {
		return err
	}
	o.ContextTimeoutEnabled = true
	setDefaults(&o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.DialTimeout)
	if o.TLSConfig != nil {
		o.Dialer = dialTLS(o.TLSConfig, o.DialTimeout)
	}
	a.newClient = func() redis.UniversalClient { return redis.NewClusterClient(o) }
	return nil
}

func (a *Address) sentinel(address string) error {
	o, err := redis.ParseFailoverURL(address)
	if err != nil {
		return err
	}
	if o.MasterName == "" {
		return errors.New("master_name is missing")
	}
	o.ContextTimeoutEnabled = true
	setDefaults(&o.MaxRetries, &o.DialerRetries, &o.PoolSize, &o.DialTimeout)
	if o.TLSConfig != nil {
		o.Dialer = dialTLS(o.TLSConfig, o.DialTimeout)
	}
	a.newClient = func() redis.UniversalClient { return redis.NewFailoverClient(o) }
	return nil
}

func setDefaults(retries, dialRetries, poolSize *int, dialTimeout *time.Duration) {
	*retries = cmp.Or(*retries, defaultRetries)
	*dialRetries = cmp.Or(*dialRetries, defaultRetries)
	*poolSize = cmp.Or(*poolSize, defaultPoolSize)
	*dialTimeout = cmp.Or(*dialTimeout, defaultDialTimeout)
}

// dialTLS checks each server of a group against the host that was dialled. Servers
// that are announced by their addresses often share one certificate, so the name
// in config, which is the URL's first host, will do as well.
func dialTLS(config *tls.Config, timeout time.Duration) func(context.Context, string, string) (net.Conn, error) {
	dialer := &net.Dialer{Timeout: max(timeout, 0)}
	byFirstName := &tls.Dialer{NetDialer: dialer, Config: config}
	byOwnName := &tls.Dialer{NetDialer: dialer, Config: config.Clone()}
	byOwnName.Config.ServerName = ""
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := byOwnName.DialContext(ctx, network, address)
		if _, misnamed := errors.AsType[x509.HostnameError](err); misnamed {
			return byFirstName.DialContext(ctx, network, address)
		}
		return conn, err
	}
}
