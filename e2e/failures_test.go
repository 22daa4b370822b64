package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"duan/deploy"
	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// fleet is HAProxy, two nodes and Valkey over a store, under a steady load. The
// second node reaches the store through a relay.
type fleet struct {
	*ledger
	balancer *cluster.Balancer
	nodes    [2]*cluster.Process
	valkey   *cluster.Valkey
	relay    *cluster.Relay
}

func startFleet(t *testing.T, store string) *fleet {
	must(t, touchSources())
	f := new(fleet)
	lab := clustertest.Lab(t)
	var err error
	f.balancer, err = lab.NewBalancer(deploy.HAProxy, "")
	clustertest.Check(t, err)
	f.valkey, err = lab.Valkey(t.Context())
	clustertest.Check(t, err)
	f.relay, err = lab.Relay(store)
	must(t, err)
	f.serve(t, lab, []string{store, f.relay.URL}, "--redis", f.valkey.URL(), "--counter", "redis", "--stop-delay", "2s")
	return f
}

// serve starts a node on each store, then the balancer, and then the ledger's load.
func (f *fleet) serve(t *testing.T, lab *cluster.Lab, stores []string, flags ...string) {
	// Short leases put the counter, too, in the way of every failure.
	flags = append(flags, "--segment-size", "10", "--pool-size", "0")
	for i, store := range stores {
		var err error
		f.nodes[i], err = lab.Node(t.Context(), binary, nodeFlags(store, flags...)...)
		must(t, err)
		t.Cleanup(func() {
			if t.Failed() {
				t.Logf("the end of node %d's log:\n%s", i+1, f.nodes[i].Log())
			}
		})
	}
	must(t, f.balancer.Serve(t.Context(), f.nodes[0], f.nodes[1]))
	f.ledger = startLedger(t, portAt(t, f.balancer.Address))
}

func (f *fleet) startNode(node *cluster.Process) {
	must(f.t, node.Start(f.t.Context()))
	must(f.t, f.balancer.AwaitNodes(f.t.Context()))
}

// awaitNodes waits until both nodes have got over a failure of the store.
func (f *fleet) awaitNodes() {
	for _, node := range f.nodes {
		portAt(f.t, node.Address).api.awaitKeys()
	}
}

func (f *fleet) killANode() {
	f.nodes[0].Kill()
	f.awaitSteps()
	f.forgiveLostClicks()
	f.startNode(f.nodes[0])
}

func (f *fleet) restartNodesInTurn() {
	for _, node := range f.nodes {
		must(f.t, node.Stop())
		f.startNode(node)
	}
}

func (f *fleet) disturbRedis() {
	must(f.t, f.valkey.Client.Save(f.t.Context()).Err())
	f.awaitSteps()
	f.valkey.Kill()
	f.awaitSteps()
	must(f.t, f.valkey.Start(f.t.Context()))
	oldKeys := f.valkey.Client.DBSize(f.t.Context()).Val()
	eventually(f.t, func() error {
		if f.valkey.Client.DBSize(f.t.Context()).Val() <= oldKeys {
			return errors.New("no node has gone back to Redis")
		}
		return nil
	})
	f.awaitSteps()
	must(f.t, f.valkey.Client.FlushAll(f.t.Context()).Err())
}

func (f *fleet) cutOffANode() {
	f.relay.Cut()
	f.await(&f.failures, 1)
	f.relay.Restore()
	f.awaitNodes()
}

// surviveTheUsual runs the failures that do not depend on the engine.
func (f *fleet) surviveTheUsual() {
	if failed := f.during("restarting the nodes in turn", f.restartNodesInTurn); failed > 0 {
		f.t.Errorf("the rolling restart failed %d requests", failed)
	}
	f.during("killing a node", f.killANode)
	if failed := f.during("killing, rewinding and flushing Redis", f.disturbRedis); failed > 0 {
		f.t.Errorf("the loss of Redis failed %d requests", failed)
	}
	f.during("cutting a node off", f.cutOffANode)
}

// finish stops the load, has the nodes drain their clicks, and checks the store.
func (f *fleet) finish() {
	f.stop()
	together(f.t, len(f.nodes), func(i int) error { return f.nodes[i].Stop() })
	must(f.t, f.nodes[0].Start(f.t.Context()))
	f.port = portAt(f.t, f.nodes[0].Address)
	f.audit()
}

func TestFailuresOverShardedMongoDBLoseNothing(t *testing.T) {
	mongo, err := clustertest.Lab(t).ShardedMongo(t.Context(), 3, 1)
	clustertest.Check(t, err)
	store := clustertest.NewStore(t, mongo)
	f := startFleet(t, store)
	f.surviveTheUsual()
	f.during("killing a shard's primary", func() {
		primary, err := mongo.Shards[0].Primary(t.Context())
		must(t, err)
		primary.Kill()
		f.awaitSteps()
		must(t, primary.Start(t.Context()))
	})
	f.during("adding a shard", func() {
		added, err := mongo.AddShard(t.Context())
		must(t, err)
		must(t, mongo.MoveLinks(t.Context(), store, added))
	})
	f.finish()
	spread, err := mongo.Spread(t.Context(), store)
	if must(t, err); spread[2] == 0 {
		t.Errorf("the shards hold %v links", spread)
	}
}

func TestFailuresOverSQLServersLoseNothing(t *testing.T) {
	for _, engine := range []cluster.Engine{cluster.Postgres, cluster.MariaDB, cluster.MySQL} {
		t.Run(string(engine), func(t *testing.T) {
			server := clustertest.Start(t, engine).(*cluster.SQL)
			f := startFleet(t, clustertest.NewStore(t, server))
			if engine == cluster.Postgres {
				f.surviveTheUsual()
			}
			startAgain := func() {
				f.await(&f.failures, 1)
				must(t, server.Start(t.Context()))
				f.awaitNodes()
			}
			f.during("stopping the server", func() { must(t, server.Stop()); startAgain() })
			f.during("killing the server", func() { server.Kill(); startAgain() })
			f.finish()
		})
	}
}

func TestTheBalancerKeepsABrowserOnOneNodeAndGivesVisitorsNoCookie(t *testing.T) {
	f := startFleet(t, clustertest.NewStore(t, clustertest.Start(t, cluster.Postgres)))
	f.awaitSteps()
	f.stop()
	browser := f.port.visits
	if cookies := browser.get(f.links[0].Code, http.StatusFound).header.Values("Set-Cookie"); len(cookies) > 0 {
		t.Errorf("a visitor got the cookies %q", cookies)
	}
	cookie, err := http.ParseSetCookie(browser.get("-/healthz", http.StatusOK).header.Get("Set-Cookie"))
	must(t, err)

	// Each node tells which it is by how many links it has made.
	made := func(node int) float64 {
		return portAt(t, f.nodes[node].Address).api.metricValue("duan_links_created_total")
	}
	if made(0) == made(1) {
		portAt(t, f.nodes[0].Address).api.create(aliased("one-more"))
	}
	ask := browser.request(http.MethodGet, "-/metrics")
	ask.header.Set("Cookie", cookie.Name+"="+cookie.Value)
	ask.header.Set("Authorization", "Bearer "+sharedAdminKey)
	home := slices.Index([]string{"1", "2"}, cookie.Value)
	wantNode := func(node int) {
		t.Helper()
		wantText(t, "the answer", browser.want(ask, http.StatusOK).body, fmt.Sprintf("\nduan_links_created_total %v\n", made(node)))
	}
	for range 4 {
		wantNode(home)
	}
	f.nodes[home].Kill()
	wantNode(1 - home)
}
