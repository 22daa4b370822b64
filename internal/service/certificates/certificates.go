// Package certificates gets and renews a certificate for each of the service's domains,
// and for no other name. Nodes share them through the store, and one orders at a time.
//
// certmagic orders and renews them, with records as its storage and leases as its locks. Orders
// follow the list of domains, and never a handshake. Failures are records too, so every node shows
// them and pauses after them.
package certificates

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"

	"duan/internal/link"
	"duan/internal/store"
)

const (
	// CheckEvery is how often a node should call Check.
	CheckEvery = time.Second
	// renewalCheck is how often certificates are looked at for renewal, which reads only memory.
	renewalCheck = 2 * time.Second
	// recheckAfter is when a node looks again for a certificate that it could not get.
	recheckAfter = 10 * time.Second
	orderTimeout = 3 * time.Minute
	maxOrders    = 4

	// ChallengeProtocol is how an authority asks for its challenge in a TLS handshake.
	ChallengeProtocol = "acme-tls/1"
)

// Config is what a Service is made from.
type Config struct {
	Records store.Records
	Site    *link.Site
	// Directory is the authority's URL. Roots, if not nil, are trusted for reaching it.
	Directory, Email string
	Roots            *x509.CertPool
	// HTTP and HTTPS are this node's ports that answer challenges.
	HTTP, HTTPS *net.TCPAddr
	Log         *slog.Logger
	Now         func() time.Time
}

// Service is safe for concurrent use. A nil one stands for a server without automatic HTTPS.
type Service struct {
	site     *link.Site
	log      *slog.Logger
	now      func() time.Time
	failures failures
	storage  *storage
	cache    *certmagic.Cache
	magic    *certmagic.Config
	issuer   *issuer

	orders  sync.WaitGroup
	running chan struct{}

	mu sync.Mutex
	// nextTry has the hosts that are being served, each with when it may next be ordered.
	nextTry map[string]time.Time
}

// New returns a Service, which orders nothing until Check is called.
func New(config Config) *Service {
	s := &Service{
		site:     config.Site,
		log:      config.Log,
		now:      config.Now,
		failures: failures{records: config.Records, log: config.Log, now: config.Now, started: config.Now()},
		storage:  newStorage(config.Records, config.Now),
		running:  make(chan struct{}, maxOrders),
		nextTry:  make(map[string]time.Time),
	}
	// What matters reaches the log through failures.
	quiet := zap.NewNop()
	s.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return s.magic, nil },
		RenewCheckInterval: renewalCheck,
		Logger:             quiet,
	})
	s.magic = certmagic.New(s.cache, certmagic.Config{
		Storage: s.storage,
		OnEvent: s.failures.watch,
		OCSP:    certmagic.OCSPConfig{DisableStapling: true},
		Logger:  quiet,
	})
	s.issuer = newIssuer(s.magic, config.Now, certmagic.ACMEIssuer{
		CA:           config.Directory,
		TestCA:       config.Directory,
		Email:        config.Email,
		Agreed:       true,
		TrustedRoots: config.Roots,
		// The library would open ports of its own, but leaves alone those that are open.
		ListenHost:     config.HTTPS.IP.String(),
		AltHTTPPort:    config.HTTP.Port,
		AltTLSALPNPort: config.HTTPS.Port,
		Logger:         quiet,
	})
	s.magic.Issuers = []certmagic.Issuer{s.issuer}
	return s
}

// Close waits for the orders under way, which end with the context of Check.
func (s *Service) Close() {
	s.orders.Wait()
	s.cache.Stop()
	s.storage.close()
}

// hosts returns the names that get certificates, the base URL's first.
func (s *Service) hosts() []string { return append([]string{s.site.HostOf("")}, s.site.Domains()...) }

func (s *Service) isOurs(host string) bool {
	_, ours := s.site.Lookup(strings.ToLower(host))
	return ours
}

// current returns the certificate that a host is served with, or nil.
func (s *Service) current(host string) *x509.Certificate {
	var latest *x509.Certificate
	for _, c := range s.cache.AllMatchingCertificates(host) {
		if latest == nil || c.Leaf.NotAfter.After(latest.NotAfter) {
			latest = c.Leaf
		}
	}
	return latest
}

// LoadStored lets a node's first visitors find their certificates. What takes too long is left to Check.
func (s *Service) LoadStored() {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
	defer cancel()
	for _, host := range s.hosts() {
		s.loadStored(ctx, host)
	}
}

// Check starts to load or order the certificates that are missing, and stops renewing
// those of domains that have been removed.
func (s *Service) Check(ctx context.Context) error {
	s.forgetRemoved()
	for _, host := range s.hosts() {
		if s.current(host) != nil || !s.claim(host) {
			continue
		}
		// One that is stored must not wait behind orders.
		if s.loadStored(ctx, host) {
			continue
		}
		select {
		case s.running <- struct{}{}:
			s.orders.Go(func() {
				defer func() { <-s.running }()
				s.order(ctx, host)
			})
		default:
			s.tryAfter(host, CheckEvery)
		}
	}
	return nil
}

// loadStored loads a host's certificate if the store has one. The library renews it from then on.
func (s *Service) loadStored(ctx context.Context, host string) bool {
	if _, err := s.magic.CacheManagedCertificate(ctx, host); err != nil {
		return false
	}
	s.tryAfter(host, 0)
	return true
}

func (s *Service) order(ctx context.Context, host string) {
	defer s.tryAfter(host, recheckAfter)
	if s.failures.checkDue(ctx, host) != nil {
		return
	}
	limited, cancel := context.WithTimeout(ctx, orderTimeout)
	defer cancel()
	err := s.magic.ManageSync(limited, []string{host})
	// An order that the authority refused is on record already.
	if err != nil && ctx.Err() == nil && s.failures.checkDue(ctx, host) == nil {
		s.log.Warn("a certificate could not be ordered, and will be tried again", "host", host, "error", err)
	}
}

// claim reports whether a host's turn has come, and if so gives it to the caller.
func (s *Service) claim(host string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.now().Before(s.nextTry[host]) {
		return false
	}
	s.nextTry[host] = s.now().Add(2 * orderTimeout)
	return true
}

func (s *Service) tryAfter(host string, pause time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.nextTry[host] = s.now().Add(pause)
}

func (s *Service) forgetRemoved() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for host := range s.nextTry {
		if !s.isOurs(host) {
			delete(s.nextTry, host)
			s.cache.RemoveManaged([]certmagic.SubjectIssuer{{Subject: host}})
		}
	}
}

// GetCertificate is for tls.Config. A handshake never starts an order.
func (s *Service) GetCertificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	isChallenge := slices.Contains(hello.SupportedProtos, ChallengeProtocol)
	if !s.isOurs(hello.ServerName) || !isChallenge && s.current(strings.ToLower(hello.ServerName)) == nil {
		return nil, fmt.Errorf("there is no certificate for %q", hello.ServerName)
	}
	return s.magic.GetCertificate(hello)
}

// AnswerChallenge answers a request if it is an authority's for an order of any node.
func (s *Service) AnswerChallenge(w http.ResponseWriter, r *http.Request) bool {
	host, _, _ := strings.Cut(r.Host, ":")
	return s != nil && s.isOurs(host) && s.issuer.HandleHTTPChallenge(w, r)
}
