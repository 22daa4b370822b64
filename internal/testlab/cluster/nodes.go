package cluster

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"

	"duan/internal/testlab/launch"
)

// Node starts `duan serve` from a binary, with a data folder of its own.
func (l *Lab) Node(ctx context.Context, binary string, flags ...string) (*Process, error) {
	p, err := l.newProcess("node")
	if err != nil {
		return nil, err
	}
	p.argv = append([]string{binary, "serve", "--listen", p.Address, "--data", p.Dir}, flags...)
	p.ready = launch.Readyz(p.Address)
	return p, p.Start(ctx)
}

// Balancer is HAProxy in front of two nodes.
type Balancer struct {
	*Process
}

// NewBalancer returns a balancer that is yet to be started, since its address is
// what the nodes' --base-url is made of. If address is empty, the lab chooses.
func (l *Lab) NewBalancer(config []byte, address string) (*Balancer, error) {
	path, err := haproxy.find()
	if err != nil {
		return nil, err
	}
	p, err := l.newProcess("haproxy")
	if err != nil {
		return nil, err
	}
	if address != "" {
		if err := checkFree(address); err != nil {
			return nil, err
		}
		p.Address = address
	}
	if err := os.WriteFile(filepath.Join(p.Dir, "haproxy.cfg"), config, 0o600); err != nil {
		return nil, err
	}
	// The second file adds the socket that AwaitNodes asks.
	if err := os.WriteFile(filepath.Join(p.Dir, "lab.cfg"), []byte("global\n    stats socket unix@stats\n"), 0o600); err != nil {
		return nil, err
	}
	p.argv, p.ready = []string{path, "-db", "-f", "lab.cfg", "-f", "haproxy.cfg"}, launch.Readyz(p.Address)
	return &Balancer{p}, nil
}

// Serve starts the balancer.
func (b *Balancer) Serve(ctx context.Context, first, second *Process) error {
	b.env = []string{"LISTEN=" + b.Address, "NODE1=" + first.Address, "NODE2=" + second.Address}
	return b.Start(ctx)
}

// AwaitNodes waits until the balancer sends requests to both nodes.
func (b *Balancer) AwaitNodes(ctx context.Context) error {
	return launch.Await(ctx, func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(b.Dir, "stats"))
		if err != nil {
			return err
		}
		defer conn.Close()
		const serversOnly = "show stat -1 4 -1"
		fmt.Fprintln(conn, serversOnly)
		table, err := csv.NewReader(conn).ReadAll()
		if err != nil || len(table) < 2 {
			return errors.Join(errors.New("HAProxy lists no servers"), err)
		}
		status := slices.Index(table[0], "status")
		for _, server := range table[1:] {
			if server[status] != "UP" {
				return fmt.Errorf("%s is %s", server[1], server[status])
			}
		}
		return nil
	})
}
