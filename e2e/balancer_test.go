package e2e

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"duan/deploy"
	"duan/internal/testlab/cluster/clustertest"
)

func TestTheBalancerPassesVisitsAndCallsOn(t *testing.T) {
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
	mixOnPooledConnections(t, p)
}

// mixOnPooledConnections sends visits and other requests through a proxy, which
// passes them over the same few connections. Each must get its own answer.
func mixOnPooledConnections(t *testing.T, p port) {
	const clients, turns = 8, 25
	links := make([]link, clients)
	for i := range links {
		links[i] = p.api.create(newLink{LongURL: example(fmt.Sprint("pooled", i))})
	}
	together(t, clients, func(i int) error {
		// A body that looks like a visit must stay a body.
		smuggled := p.visits.request(http.MethodPost, links[i].Code)
		smuggled.body = "GET /" + links[i].Code + " HTTP/1.1\r\nHost: a\r\nUser-Agent: " + browser + "\r\n\r\n"
		for range turns {
			if err := errors.Join(p.visits.follows(links[i]), p.visits.answers("nothing", http.StatusNotFound)); err != nil {
				return err
			}
			for status, r := range map[int]request{
				http.StatusOK:               p.api.request(http.MethodGet, "/links/"+links[i].Code, ""),
				http.StatusMethodNotAllowed: smuggled,
			} {
				if resp, err := p.visits.send(r); err != nil || resp.status != status {
					return errors.Join(err, fmt.Errorf("%s %s gave %v, want %d", r.method, r.target, resp, status))
				}
			}
		}
		return nil
	})
	for _, l := range links {
		p.api.awaitTotal(l.Code, total{Clicks: turns})
	}
}
