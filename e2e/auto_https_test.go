package e2e

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// secureNode is a server with --auto-https, for the domain s.test.
type secureNode struct {
	*server
	authority    *cluster.Pebble
	https, plain string
}

// newSecureNodes returns nodes that are yet to be started. The authority reaches only the first.
func newSecureNodes(t *testing.T, count int, lifetime time.Duration, flags ...string) []secureNode {
	lab := clustertest.Lab(t)
	address := func() string {
		free, err := lab.Address()
		must(t, err)
		return free
	}
	nodes := make([]secureNode, count)
	for i := range nodes {
		nodes[i] = secureNode{https: address(), plain: address()}
	}
	authority, err := lab.Pebble(t.Context(), cluster.PebbleSetup{HTTP: nodes[0].plain, HTTPS: nodes[0].https, Lifetime: lifetime})
	clustertest.Check(t, err)
	for i := range nodes {
		n := &nodes[i]
		n.authority = authority
		n.server = newServer(t, append([]string{
			"--base-url", "https://s.test", "--auto-https", "--listen", n.https, "--http-listen", n.plain,
			"--acme-directory", authority.Directory, "--acme-root", authority.RootFile,
		}, flags...)...)
		n.onePort = true
	}
	return nodes
}

// securely returns a visitor of a domain, who trusts only the authority.
func (n secureNode) securely(host string) visitor {
	transport := &http.Transport{
		DisableKeepAlives: true,
		TLSClientConfig:   &tls.Config{RootCAs: n.authority.Roots},
		DialContext: func(ctx context.Context, network, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, network, n.https)
		},
	}
	return visitor{endpoint: endpoint{transport, "https://" + host}, t: n.t, agent: browser}
}

func (n secureNode) plainly(host string) visitor {
	return visitor{endpoint: endpoint{address: n.plain}.named(host), t: n.t, agent: browser}
}

func (n secureNode) certificate(host string) (*x509.Certificate, error) {
	conn, err := tls.Dial("tcp", n.https, &tls.Config{ServerName: host, RootCAs: n.authority.Roots})
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0], nil
}

// awaitServed returns a host's certificate once it has one that is not old, which may be nil.
func (n secureNode) awaitServed(host string, old *x509.Certificate) (served *x509.Certificate) {
	n.t.Helper()
	eventually(n.t, func() (err error) {
		if served, err = n.certificate(host); err == nil && served.Equal(old) {
			return errors.New("the old certificate is still served")
		}
		return err
	})
	return served
}

func (n secureNode) wantOrders(want int) {
	n.t.Helper()
	got, err := n.authority.Orders()
	must(n.t, err)
	if got != want {
		n.t.Errorf("the authority has taken %d orders, want %d", got, want)
	}
}

type certificateStatus struct {
	Host, State, Error string
}

// awaitCertificate waits until the command shows a host in a state.
func (s *server) awaitCertificate(host, state string) (found certificateStatus) {
	s.t.Helper()
	eventually(s.t, func() error {
		listed := s.shell.run(exitDone, "domain", "certificates", "--json").stdout
		for _, found = range decodeLines[certificateStatus](s.t, listed) {
			if found.Host == host && found.State == state {
				return nil
			}
		}
		return fmt.Errorf("%s is not %s in %s", host, state, listed)
	})
	return found
}

const aLongLife = 90 * 24 * time.Hour

func TestOurDomainsGetCertificatesAndNoOtherNameDoes(t *testing.T) {
	t.Parallel()
	n := newSecureNodes(t, 1, aLongLife)[0]
	n.start()
	n.shell.run(exitDone, "shorten", example("first"), "--alias", "offer")
	first := n.awaitServed("s.test", nil)
	must(t, n.securely("s.test").reaches("offer", example("first")))

	if _, err := n.certificate("go.test"); err == nil {
		t.Error("a name that is not ours has a certificate")
	}
	n.plainly("go.test").get(".well-known/acme-challenge/token", http.StatusNotFound)
	n.shell.run(exitDone, "domain", "add", "further.test")
	n.shell.run(exitDone, "shorten", example("further"), "--alias", "offer", "--domain", "further.test")
	n.awaitServed("further.test", nil)
	must(t, n.securely("further.test").reaches("offer", example("further")))

	n.restart()
	if kept, err := n.certificate("s.test"); err != nil || !kept.Equal(first) {
		t.Errorf("right after a restart, the first certificate is not served: %v", err)
	}
	n.awaitCertificate("further.test", "valid")
	n.wantOrders(2)

	n.shell.run(exitDone, "domain", "add", "lost.test")
	cause := n.awaitCertificate("lost.test", "failed").Error
	wantText(t, "the cause", cause, "lost.test")
	admin := n.client
	admin.endpoint = n.securely("s.test").endpoint
	page := admin.signInAt(n.securely("s.test"), "admin").get("admin/certificates", http.StatusOK).body
	wantText(t, "the dashboard", page, "Pebble", "further.test", "lost.test", "DNS must point at this service")
}

func TestThePlainPortRedirectsVisitsAndSendsTheRestToHTTPS(t *testing.T) {
	t.Parallel()
	n := newSecureNodes(t, 1, aLongLife)[0]
	n.start()
	n.shell.run(exitDone, "shorten", example("offer"), "--alias", "offer")
	n.shell.run(exitDone, "shorten", example("guarded"), "--alias", "guarded", "--password", "open sesame")
	must(t, n.plainly("s.test").reaches("offer", example("offer")))
	for path, status := range map[string]int{"guarded?a=b": 307, "offer+": 307, "-/links?tag=a": 308, "api/v1/links": 308} {
		for _, host := range []string{"s.test", "forged.test"} {
			if got := n.plainly(host).get(path, status).header.Get("Location"); got != "https://s.test/"+path {
				t.Errorf("%s/%s leads to %s", host, path, got)
			}
		}
	}
}

func TestTwoNodesOrderEachCertificateOnceAndShareIt(t *testing.T) {
	t.Parallel()
	store := clustertest.NewStore(t, clustertest.Start(t, cluster.Postgres))
	nodes := newSecureNodes(t, 2, aLongLife, "--store", store, "--admin-key", sharedAdminKey)
	together(t, len(nodes), func(i int) error {
		nodes[i].start()
		return nil
	})
	hosts := strings.Fields("s.test one.test two.test three.test")
	for _, host := range hosts[1:] {
		nodes[1].shell.with("DUAN_KEY="+sharedAdminKey).run(exitDone, "domain", "add", host)
	}
	for _, host := range hosts {
		if !nodes[0].awaitServed(host, nil).Equal(nodes[1].awaitServed(host, nil)) {
			t.Errorf("the nodes serve different certificates for %s", host)
		}
	}
	nodes[0].wantOrders(len(hosts))
}

func TestACertificateIsRenewedWithoutARestart(t *testing.T) {
	t.Parallel()
	n := newSecureNodes(t, 1, 20*time.Second)[0]
	n.start()
	first := n.awaitServed("s.test", nil)
	if renewed := n.awaitServed("s.test", first); !renewed.NotAfter.After(first.NotAfter) {
		t.Errorf("the new certificate ends at %v, and the old one at %v", renewed.NotAfter, first.NotAfter)
	}
}
