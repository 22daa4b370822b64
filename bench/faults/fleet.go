package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/launch"
)

const adminKey = "the-admin-key-of-every-node"

// fleet is the nodes, and all that they depend on.
type fleet struct {
	lab    *cluster.Lab
	engine engine
	// relic is nil on a shared store.
	relic *relic
	nodes []*node
	// store and redis are nil on SQLite.
	store    *sharedStore
	redis    *cluster.Valkey
	receiver *receiver
	// webhook is the id of the webhook that leads to receiver.
	webhook  string
	findings *findings

	stopProbes context.CancelFunc
	probes     sync.WaitGroup
}

// node is one duan, with a disk and a network of its own.
type node struct {
	*cluster.Process
	disk *cluster.Disk
	// toStore has a relay for each of the store's hosts.
	toStore []*cluster.Relay
	toRedis *cluster.Relay
	history history
}

func (n *node) String() string { return "node " + n.Address }

func startFleet(ctx context.Context, lab *cluster.Lab, binary string, e engine) (_ *fleet, err error) {
	f := &fleet{lab: lab, engine: e, findings: newFindings()}
	if e.isShared() {
		if f.store, err = startStore(ctx, lab, e); err != nil {
			return nil, err
		}
		if f.redis, err = lab.Valkey(ctx); err != nil {
			return nil, err
		}
	} else if f.relic, err = startRelic(ctx, lab, binary, f.findings); err != nil {
		return nil, err
	}
	for range e.nodes() {
		n, err := f.startNode(ctx, lab, binary)
		if err != nil {
			return nil, err
		}
		f.nodes = append(f.nodes, n)
	}
	f.receiver = startReceiver()
	ctx, f.stopProbes = context.WithCancel(ctx)
	for _, n := range f.nodes {
		f.probes.Go(func() { runningProbe.run(ctx, n, &n.history.running) })
		f.probes.Go(func() { storeProbe.run(ctx, n, &n.history.reaching) })
	}
	if err := f.addWebhook(ctx); err != nil {
		f.close()
		return nil, err
	}
	return f, nil
}

func (f *fleet) close() {
	f.stopProbes()
	f.probes.Wait()
	f.receiver.Close()
}

func (f *fleet) startNode(ctx context.Context, lab *cluster.Lab, binary string) (_ *node, err error) {
	n := new(node)
	// Beside SQLite, the journal takes no clicks unless 64 MB are free.
	diskSize := 160 << 20
	flags := []string{
		"--admin-key", adminKey, "--base-url", "http://short.test", "--mutable-links",
		"--keep-clicks", "1d", "--webhook-networks", "127.0.0.1",
		// Codes are leased often, so that faults meet leases.
		"--segment-size", "20", "--pool-size", "0",
	}
	if f.engine.isShared() {
		diskSize = 16 << 20
		storeURL, err := f.connect(lab, n)
		if err != nil {
			return nil, err
		}
		flags = append(flags, "--store", storeURL, "--redis", n.toRedis.URL, "--counter", "redis")
	}
	if n.disk, err = lab.Disk(diskSize); err != nil {
		return nil, err
	}
	n.Process, err = lab.Node(ctx, binary, append(flags, "--data", n.dataDir())...)
	return n, err
}

func (n *node) dataDir() string { return filepath.Join(n.disk.Dir, "data") }

// connect gives a node its relays, and returns the store's URL by way of them.
func (f *fleet) connect(lab *cluster.Lab, n *node) (storeURL string, err error) {
	var relayed []string
	for _, host := range f.store.hosts {
		relay, err := lab.Relay("tcp://" + host)
		if err != nil {
			return "", err
		}
		n.toStore = append(n.toStore, relay)
		relayed = append(relayed, relay.Address)
	}
	n.toRedis, err = lab.Relay(f.redis.URL())
	return strings.Replace(f.store.url, strings.Join(f.store.hosts, ","), strings.Join(relayed, ","), 1), err
}

// addWebhook returns once every node must know of the webhook.
func (f *fleet) addWebhook(ctx context.Context) error {
	request := webhook{URL: f.receiver.URL, Events: []eventType{linkCreated, linkChanged, linkClicked}}
	// A webhook gets no click that is dated before it, so it is added by the slowest clock of the run.
	if err := f.nodes[0].setClock(-clockStep); err != nil {
		return err
	}
	sleep(ctx, clockLag)
	added, got := send[webhook](ctx, f.nodes[0], http.MethodPost, "/webhooks", request)
	if err := errors.Join(got.err(), f.nodes[0].setClock(0)); err != nil {
		return err
	}
	f.webhook = added.ID
	return f.awaitSettled(ctx)
}

// awaitSettled waits until every change that has been made so far must hold on every node.
func (f *fleet) awaitSettled(ctx context.Context) error {
	since := time.Now()
	return launch.Await(ctx, func(context.Context) error {
		for _, n := range f.nodes {
			if !n.history.mustKnow(since, time.Now()) {
				return fmt.Errorf("%v has not reached the store for %v on end", n, changeDelay)
			}
		}
		return nil
	})
}

// awaitServing waits until every node reads the store and takes keys.
func (f *fleet) awaitServing(ctx context.Context) error {
	for _, n := range f.nodes {
		if n.Exited() {
			return fmt.Errorf("%v ended by itself\n%s", n, n.Log())
		}
		err := awaitGently(ctx, func(ctx context.Context) error {
			_, got := fetch[linkPage](ctx, n, "/links?limit=1")
			return got.err()
		})
		if err != nil {
			return fmt.Errorf("%v does not recover: %w\n%s", n, err, n.Log())
		}
	}
	return nil
}
