package cluster

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/miekg/dns"
)

// PebbleSetup says where Pebble makes its challenges, and what it gives for them.
type PebbleSetup struct {
	// HTTP and HTTPS are the addresses that stand for every domain's ports 80 and 443.
	HTTP, HTTPS string
	Lifetime    time.Duration
}

// Pebble is the certificate authority that Let's Encrypt makes for tests. It finds
// every name at 127.0.0.1, except those that start with "lost.".
type Pebble struct {
	*Process
	// Directory and RootFile are the values of --acme-directory and --acme-root.
	Directory, RootFile string
	// Roots trust the certificates that it gives.
	Roots *x509.CertPool
}

const pebbleConfig = `{"pebble": {
	"listenAddress": %q, "managementListenAddress": %q,
	"certificate": %[3]q, "privateKey": %[3]q, "keyAlgorithm": "ecdsa",
	"httpPort": %s, "tlsPort": %s,
	"retryAfter": {"authz": 1, "order": 1},
	"profiles": {"default": {"description": "The only one", "validityPeriod": %.0f}}
}}`

// Pebble starts a certificate authority, and a name server for it.
func (l *Lab) Pebble(ctx context.Context, setup PebbleSetup) (*Pebble, error) {
	path, err := pebble.find()
	if err != nil {
		return nil, err
	}
	p, err := l.newProcess("pebble")
	if err != nil {
		return nil, err
	}
	management, err := l.Address()
	if err != nil {
		return nil, err
	}
	nameServer, err := l.startNameServer()
	if err != nil {
		return nil, err
	}
	authority, err := l.NewAuthority()
	if err != nil {
		return nil, err
	}
	certificate, err := authority.Issue("127.0.0.1")
	if err != nil {
		return nil, err
	}
	config := fmt.Appendf(nil, pebbleConfig,
		p.Address, management, certificate, portOf(setup.HTTP), portOf(setup.HTTPS), setup.Lifetime.Seconds())
	if err := os.WriteFile(filepath.Join(p.Dir, "pebble.json"), config, 0o600); err != nil {
		return nil, err
	}
	started := &Pebble{Process: p, Directory: "https://" + p.Address + "/dir", RootFile: authority.File}
	p.argv = []string{path, "-config", "pebble.json", "-dnsserver", nameServer}
	p.env = []string{"PEBBLE_VA_NOSLEEP=1", "PEBBLE_WFE_NONCEREJECT=0", "PEBBLE_AUTHZREUSE=0"}
	p.ready = func(ctx context.Context) (err error) {
		started.Roots, err = fetchRoots(ctx, "https://"+management+"/roots/0", authority)
		return errors.Join(err, p.listens(ctx))
	}
	return started, p.Start(ctx)
}

func fetchRoots(ctx context.Context, address string, trusted *Authority) (*x509.CertPool, error) {
	config := &tls.Config{RootCAs: trusted.Roots()}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	response, err := (&http.Transport{TLSClientConfig: config, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(text)
	return roots, err
}

// Orders returns how many orders it has taken.
func (p *Pebble) Orders() (int, error) {
	log, err := os.ReadFile(p.Dir + ".log")
	return strings.Count(string(log), "Added order"), err
}

// startNameServer returns the address of one that answers over TCP, as Pebble asks.
func (l *Lab) startNameServer() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	l.onClose(func() { listener.Close() })
	go func() {
		_ = dns.ActivateAndServe(listener, nil, dns.HandlerFunc(answerWithLoopback)) // It ends when the listener closes.
	}()
	return listener.Addr().String(), nil
}

func answerWithLoopback(w dns.ResponseWriter, query *dns.Msg) {
	reply := new(dns.Msg).SetReply(query)
	for _, q := range query.Question {
		if q.Qtype == dns.TypeA && !strings.HasPrefix(q.Name, "lost.") {
			header := dns.RR_Header{Name: q.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}
			reply.Answer = append(reply.Answer, &dns.A{Hdr: header, A: net.IPv4(127, 0, 0, 1)})
		}
	}
	_ = w.WriteMsg(reply) // Pebble then fails the challenge.
}
