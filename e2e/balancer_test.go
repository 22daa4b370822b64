package e2e

import (
	"strings"
	"testing"

	"duan/deploy"
	"duan/internal/testlab/cluster/clustertest"
)

func TestTheBalancerPassesTheLongestDestination(t *testing.T) {
	must(t, touchSources())
	lab := clustertest.Lab(t)
	balancer, err := lab.NewBalancer(deploy.HAProxy, "")
	clustertest.Check(t, err)
	node, err := lab.Node(t.Context(), binary, "--admin-key", sharedAdminKey)
	must(t, err)
	must(t, balancer.Serve(t.Context(), node, node))
	p := portAt(t, balancer.Address)
	longURL := example("")
	longURL += strings.Repeat("a", 32<<10-len(longURL))
	must(t, p.visits.follows(p.api.create(newLink{LongURL: longURL})))
}
