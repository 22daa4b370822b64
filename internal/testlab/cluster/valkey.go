package cluster

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"duan/internal/testlab/launch"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

// Valkey is one Valkey server. It saves only when told to, so after a restart it
// holds what it held at the last SAVE, or nothing.
type Valkey struct {
	*Process
	Client *redis.Client
}

// URL returns the value of --redis for this server alone.
func (v *Valkey) URL() string { return "redis://" + v.Address }

// Valkey starts a single server.
func (l *Lab) Valkey(ctx context.Context) (*Valkey, error) { return l.startValkey(ctx, "") }

func (l *Lab) startValkey(ctx context.Context, config string, flags ...string) (*Valkey, error) {
	path, err := valkeyServer.find()
	if err != nil {
		return nil, err
	}
	p, err := l.newProcess("valkey")
	if err != nil {
		return nil, err
	}
	file := filepath.Join(p.Dir, "valkey.conf")
	if err := os.WriteFile(file, fmt.Appendf(nil, "bind 127.0.0.1\nport %s\n%s", portOf(p.Address), "save \"\"\n"+config), 0o600); err != nil {
		return nil, err
	}
	logging.Disable()
	v := &Valkey{p, redis.NewClient(&redis.Options{Addr: p.Address})}
	l.onClose(func() { v.Client.Close() })
	p.argv = append([]string{path, file}, flags...)
	p.ready = func(ctx context.Context) error {
		if err := p.listens(ctx); err != nil {
			return err
		}
		return v.Client.Ping(ctx).Err()
	}
	return v, p.Start(ctx)
}

// ValkeyGroup is several servers that act as one.
type ValkeyGroup struct {
	// URL is the value of --redis.
	URL string
	// Servers are those that hold data. The first starts as a master.
	Servers []*Valkey
}

// ValkeySentinel starts a master, a replica, and a sentinel that can promote it.
func (l *Lab) ValkeySentinel(ctx context.Context) (*ValkeyGroup, error) {
	master, err := l.startValkey(ctx, "repl-diskless-sync-delay 0\n")
	if err != nil {
		return nil, err
	}
	at := "127.0.0.1 " + portOf(master.Address)
	replica, err := l.startValkey(ctx, "replicaof "+at+"\n")
	if err != nil {
		return nil, err
	}
	if err := awaitText(ctx, "master_link_status:up", func(ctx context.Context) string { return replica.Client.Info(ctx, "replication").Val() }); err != nil {
		return nil, err
	}
	watch := "sentinel monitor duan " + at + " 1\nsentinel down-after-milliseconds duan 1000\nsentinel failover-timeout duan 3000\n"
	sentinel, err := l.startValkey(ctx, watch, "--sentinel")
	if err != nil {
		return nil, err
	}
	group := &ValkeyGroup{URL: "redis+sentinel://" + sentinel.Address + "?master_name=duan", Servers: []*Valkey{master, replica}}
	return group, awaitText(ctx, "slaves=1", func(ctx context.Context) string { return sentinel.Client.Info(ctx, "sentinel").Val() })
}

// ValkeyCluster starts a Cluster of three masters.
func (l *Lab) ValkeyCluster(ctx context.Context) (*ValkeyGroup, error) {
	const masters, slots = 3, 16384
	group := new(ValkeyGroup)
	for i := range masters {
		bus, err := l.Address()
		if err != nil {
			return nil, err
		}
		v, err := l.startValkey(ctx, "cluster-enabled yes\ncluster-port "+portOf(bus)+"\n")
		if err != nil {
			return nil, err
		}
		if err := v.Client.ClusterAddSlotsRange(ctx, i*slots/masters, (i+1)*slots/masters-1).Err(); err != nil {
			return nil, err
		}
		for _, earlier := range group.Servers {
			if err := earlier.Client.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", portOf(v.Address), portOf(bus)).Err(); err != nil {
				return nil, err
			}
		}
		group.Servers = append(group.Servers, v)
	}
	for _, v := range group.Servers {
		if err := awaitText(ctx, "cluster_state:ok", func(ctx context.Context) string { return v.Client.ClusterInfo(ctx).Val() }); err != nil {
			return nil, err
		}
	}
	group.URL = "redis+cluster://" + group.Servers[0].Address + "?addr=" + group.Servers[1].Address
	return group, nil
}

func awaitText(ctx context.Context, want string, read func(context.Context) string) error {
	return launch.Await(ctx, func(ctx context.Context) error {
		if !strings.Contains(read(ctx), want) {
			return errors.New("valkey does not report " + want)
		}
		return nil
	})
}
