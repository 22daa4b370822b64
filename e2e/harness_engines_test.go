package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// engineUsers holds, by a test's name, the engine that its servers use.
var engineUsers sync.Map

// useEngine gives each server of t's subtests an empty store on an engine, in
// place of SQLite.
func useEngine(t *testing.T, engine cluster.Server) {
	engineUsers.Store(t.Name(), engine)
	t.Cleanup(func() { engineUsers.Delete(t.Name()) })
}

func engineSettings(t testing.TB) []string {
	for name, engine := range engineUsers.Range {
		if strings.HasPrefix(t.Name(), name.(string)+"/") {
			return []string{"DUAN_STORE=" + clustertest.NewStore(t, engine.(cluster.Server))}
		}
	}
	return nil
}

const sharedAdminKey = "the-admin-key-of-every-node"

// nodeFlags are what the nodes of one store have in common.
func nodeFlags(store string, more ...string) []string {
	return append([]string{"--store", store, "--admin-key", sharedAdminKey, "--base-url", "http://short.test", "--mutable-links"}, more...)
}

// port is a node or a balancer that package cluster has started.
type port struct {
	api    client
	visits visitor
}

func portAt(t testing.TB, address string) port {
	e := endpoint{newTransport(t), "http://" + address}
	return port{client{endpoint: e, t: t, prefix: "/api/v1", key: sharedAdminKey}, visitor{endpoint: e, t: t, agent: browser}}
}

// answers returns an error unless a visit to path has the given status.
func (v visitor) answers(path string, status int) error {
	resp, err := v.send(v.request(http.MethodGet, path))
	if err == nil && resp.status != status {
		err = fmt.Errorf("%s/%s gave %v, want %d", v.address, path, resp, status)
	}
	return err
}

// metricValue returns 0 for a series that the server does not have.
func (c client) metricValue(series string) (value float64) {
	c.t.Helper()
	c.prefix = ""
	_, text, _ := strings.Cut(c.mustCall(http.MethodGet, "/-/metrics", "").body, "\n"+series+" ")
	_, _ = fmt.Sscan(text, &value)
	return value
}

// awaitKeys waits until a node that has lost its store takes keys again.
func (c client) awaitKeys() {
	c.t.Helper()
	eventually(c.t, func() error {
		_, err := c.call(http.MethodGet, "/links?limit=1", "")
		return err
	})
}

func relayTo(t testing.TB, store string) *cluster.Relay {
	if strings.HasPrefix(store, "mongodb:") {
		// The driver would hide one lost answer from duan.
		store += "?retryWrites=false"
	}
	relay, err := clustertest.Lab(t).Relay(store)
	must(t, err)
	return relay
}

// loseCommit has the store commit the link to a destination, and loses the answer.
func loseCommit(relay *cluster.Relay, destination string) {
	if strings.HasPrefix(relay.URL, "mongodb:") {
		relay.LoseAnswer(destination)
	} else {
		relay.LoseAnswer(destination, "commit")
	}
}
