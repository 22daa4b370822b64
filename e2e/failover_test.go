package e2e

import (
	"net/http"
	"strings"
	"testing"

	"duan/deploy"
	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// startBalanced starts HAProxy and two nodes under a steady load. Each node has a
// URL of its own for the store. There is no Redis, which would hide reads from it.
func startBalanced(t *testing.T, lab *cluster.Lab, stores ...string) *fleet {
	must(t, touchSources())
	f := new(fleet)
	var err error
	f.balancer, err = lab.NewBalancer(deploy.HAProxy, "")
	clustertest.Check(t, err)
	f.serve(t, lab, stores)
	return f
}

func (f *fleet) node(i int) port { return portAt(f.t, f.nodes[i].Address) }

// awaitNoPrimary waits until neither node will say whether a link exists.
func (f *fleet) awaitNoPrimary() {
	for i := range f.nodes {
		visits := f.node(i).visits
		eventually(f.t, func() error { return visits.answers("unknown", http.StatusServiceUnavailable) })
	}
}

// wantOnePrimary checks that each node sees what the other writes.
func (f *fleet) wantOnePrimary() {
	f.awaitNodes()
	for i, alias := range []string{"from-first", "from-second"} {
		maker, other := f.node(i), f.node(1-i)
		made := maker.api.create(aliased(alias))
		must(f.t, other.visits.follows(made))
		maker.api.edit(made.Code, change{Disabled: new(true)})
		eventually(f.t, func() error { return other.visits.answers(made.Code, http.StatusGone) })
	}
}

func TestNodesShunAPostgresStandbyUntilItIsPromoted(t *testing.T) {
	lab := clustertest.Lab(t)
	pair, err := lab.PostgresPair(t.Context())
	clustertest.Check(t, err)
	store := clustertest.NewStore(t, pair.Primary)
	primary, standby := pair.Primary.Address, pair.Standby.Address
	f := startBalanced(t, lab, pair.WithBothHosts(store), strings.Replace(store, primary, standby+","+primary, 1))

	f.during("restarting the primary", func() {
		// The standby goes on taking the log, and falls behind in what it shows.
		must(t, pair.Standby.Exec(t.Context(), "", "SELECT pg_wal_replay_pause()"))
		f.awaitSteps()
		must(t, pair.Primary.Stop())
		f.awaitNoPrimary()
		must(t, pair.Standby.Exec(t.Context(), "", "SELECT pg_wal_replay_resume()"))
		must(t, pair.Primary.Start(t.Context()))
	})
	f.during("killing the primary and promoting the standby", func() {
		pair.Primary.Kill()
		f.awaitNoPrimary()
		must(t, pair.Promote(t.Context()))
	})
	f.wantOnePrimary()
	f.finish()
}

// The first node has one address, which is moved. The second knows both servers.
func TestNodesFollowAMySQLSwitchover(t *testing.T) {
	lab := clustertest.Lab(t)
	pair, err := lab.MySQLPair(t.Context())
	clustertest.Check(t, err)
	store, err := pair.NewStore(t.Context())
	must(t, err)
	address, err := lab.Relay(store)
	must(t, err)
	f := startBalanced(t, lab, address.URL, pair.WithBothHosts(store))

	f.during("switching over", func() {
		must(t, pair.SwitchOver(t.Context()))
		// The first node's server will never have this link.
		eventually(t, func() error {
			_, _, err := f.node(1).api.tryCreate(newLink{LongURL: example("newer"), Alias: "newer", IdempotencyKey: "newer"})
			return err
		})
		f.node(0).visits.get("newer", http.StatusServiceUnavailable)
		address.Move(pair.Standby.Address)
	})
	f.wantOnePrimary()
	f.finish()
}
