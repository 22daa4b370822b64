package cluster

import (
	"context"
	"fmt"
	"net/url"
)

// The groups in this file have two servers. The URL names the first as localhost,
// which is all that its certificate is for. That leads to the second, which holds
// the data, by its IP address; dataName is what its certificate is for. duan's
// user may touch only keys that start with "duan:". Each server also has a plain
// port, for its Client.

// tlsValkey is a server and the port on which it speaks TLS.
type tlsValkey struct {
	*Valkey
	port string
}

func (l *Lab) startTLSValkey(ctx context.Context, a *Authority, name, config string, flags ...string) (tlsValkey, error) {
	address, err := l.Address()
	if err != nil {
		return tlsValkey{}, err
	}
	certificate, err := a.Issue(name)
	if err != nil {
		return tlsValkey{}, err
	}
	config = fmt.Sprintf(`tls-port %s
tls-cert-file %[2]s
tls-key-file %[2]s
tls-ca-cert-file %s
tls-auth-clients no
user %s on >%s ~duan:* &* +@all
%s`, portOf(address), certificate, a.File, secureUser, Password, config)
	v, err := l.startValkey(ctx, config, flags...)
	return tlsValkey{v, portOf(address)}, err
}

// SecureValkeySentinel starts a sentinel and its master, with TLS and passwords.
// Servers holds the master.
func (l *Lab) SecureValkeySentinel(ctx context.Context, a *Authority, dataName string) (*ValkeyGroup, error) {
	master, err := l.startTLSValkey(ctx, a, dataName, "")
	if err != nil {
		return nil, err
	}
	watch := "tls-replication yes\nsentinel monitor duan 127.0.0.1 " + master.port + " 1\n"
	sentinel, err := l.startTLSValkey(ctx, a, "localhost", watch, "--sentinel")
	if err != nil {
		return nil, err
	}
	query := url.Values{"master_name": {"duan"}, "username": {secureUser}, "password": {Password}}
	address := secureURL("rediss+sentinel", "localhost:"+sentinel.port, "") + "?" + query.Encode()
	return &ValkeyGroup{URL: address, Servers: []*Valkey{master.Valkey}}, nil
}

// SecureValkeyCluster starts a Cluster with TLS and passwords. Servers holds the
// master that has every slot.
func (l *Lab) SecureValkeyCluster(ctx context.Context, a *Authority, dataName string) (*ValkeyGroup, error) {
	var servers []tlsValkey
	var bus string
	for _, name := range []string{"localhost", dataName} {
		address, err := l.Address()
		if err != nil {
			return nil, err
		}
		bus = portOf(address)
		v, err := l.startTLSValkey(ctx, a, name, "cluster-enabled yes\ncluster-port "+bus+"\n")
		if err != nil {
			return nil, err
		}
		servers = append(servers, v)
	}
	first, data := servers[0], servers[1]
	if err := data.Client.ClusterAddSlotsRange(ctx, 0, 16383).Err(); err != nil {
		return nil, err
	}
	if err := first.Client.Do(ctx, "CLUSTER", "MEET", "127.0.0.1", portOf(data.Address), bus).Err(); err != nil {
		return nil, err
	}
	for _, v := range servers {
		info := func(ctx context.Context) string { return v.Client.ClusterInfo(ctx).Val() }
		if err := awaitText(ctx, "cluster_state:ok", info); err != nil {
			return nil, err
		}
	}
	address := secureURL("rediss+cluster", "localhost:"+first.port, "") + "?addr=localhost:" + first.port
	return &ValkeyGroup{URL: address, Servers: []*Valkey{data.Valkey}}, nil
}
