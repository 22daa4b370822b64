package server

import (
	"cmp"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"net"
	"net/mail"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"duan/internal/lib/durable"
	"duan/internal/link"
	"duan/internal/service/certificates"
)

// HTTPSSettings are those of automatic certificates, and of the plain port beside HTTPS.
type HTTPSSettings struct {
	AutoHTTPS     bool   `name:"auto-https" help:"Get and renew certificates for the host of --base-url and for the further domains. This accepts the authority's terms."`
	HTTPListen    string `name:"http-listen" placeholder:"HOST:PORT" help:"A plain port that answers challenges, redirects visits, and sends the rest to HTTPS. With --auto-https, the default is :80."`
	ACMEEmail     string `name:"acme-email" placeholder:"ADDRESS" help:"A mail address for the certificate authority."`
	ACMEDirectory string `name:"acme-directory" default:"https://acme-v02.api.letsencrypt.org/directory" help:"The certificate authority."`
	ACMERoot      string `name:"acme-root" placeholder:"FILE" help:"Certificates in PEM to trust for reaching a private authority."`
}

// OpenPublicPorts gives --auto-https its defaults. A --listen that the operator has given stays.
func (s *Settings) OpenPublicPorts(listenIsGiven bool) {
	if !s.AutoHTTPS {
		return
	}
	s.HTTPListen = cmp.Or(s.HTTPListen, ":80")
	if !listenIsGiven && s.PublicListen == "" {
		s.Listen = ":443"
	}
}

func (s *Settings) checkHTTPS() error {
	if _, _, err := net.SplitHostPort(s.HTTPListen); err != nil && s.HTTPListen != "" {
		return fmt.Errorf("--http-listen: %q is not HOST:PORT, such as :80", s.HTTPListen)
	}
	site, err := link.NewSite(s.BaseURL)
	hasSecureBase := err == nil && site.Secure()
	if s.HTTPListen != "" && !s.AutoHTTPS && (s.TLSCert == "" || !hasSecureBase) {
		return errors.New("--http-listen sends people to HTTPS, so it needs --auto-https, or --tls-cert and an https --base-url")
	}
	if !s.AutoHTTPS {
		if s.ACMEEmail != "" || s.ACMERoot != "" {
			return errors.New("--acme-email and --acme-root need --auto-https")
		}
		return nil
	}
	if !hasSecureBase || site.HostOf("")[0] == '[' || net.ParseIP(site.HostOf("")) != nil {
		return errors.New("--auto-https needs a --base-url with https and a domain, such as https://s.example")
	}
	if s.TLSCert != "" {
		return errors.New("give --auto-https or --tls-cert, and not both")
	}
	if address, err := mail.ParseAddress(s.ACMEEmail); s.ACMEEmail != "" && (err != nil || address.Address != s.ACMEEmail) {
		return fmt.Errorf("--acme-email: %q is not a mail address", s.ACMEEmail)
	}
	if directory, err := url.Parse(s.ACMEDirectory); err != nil || directory.Scheme != "https" || directory.Host == "" {
		return fmt.Errorf("--acme-directory: %q is not an https URL", s.ACMEDirectory)
	}
	return nil
}

// acmeRoots returns nil for the system's own.
func (s *Settings) acmeRoots() (*x509.CertPool, error) {
	if s.ACMERoot == "" {
		return nil, nil
	}
	data, err := os.ReadFile(s.ACMERoot)
	if err != nil {
		return nil, fmt.Errorf("--acme-root: %w", err)
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(data) {
		return nil, fmt.Errorf("--acme-root: %s holds no certificate in PEM", s.ACMERoot)
	}
	return roots, nil
}

func localCertificatePath(folder string) string {
	return filepath.Join(folder, "local-certificate.pem")
}

// makeLocalCertificate returns the certificate for those who reach this node by its address:
// health checks, and the commands, which must work before any authority has answered.
// Its key is only in memory.
func makeLocalCertificate(now time.Time) (*tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: "duan"}, NotBefore: now, NotAfter: now.AddDate(10, 0, 0)}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key}, nil
}

func startAutoHTTPS(b base, ports listeners) (https, error) {
	s := b.settings
	roots, err := s.acmeRoots()
	if err != nil {
		return https{}, err
	}
	local, err := makeLocalCertificate(b.now())
	if err != nil {
		return https{}, fmt.Errorf("making the certificate for local commands: %w", err)
	}
	saveLocalCertificate(b.process, local)
	automatic := certificates.New(certificates.Config{
		Records: b.store, Site: b.site.Site, Directory: s.ACMEDirectory, Email: s.ACMEEmail, Roots: roots,
		HTTP:  ports.plain.Addr().(*net.TCPAddr),
		HTTPS: cmp.Or(ports.public, ports.main).Addr().(*net.TCPAddr),
		Log:   b.log, Now: b.now,
	})
	b.onClose(automatic.Close)
	warnOfDashboardWithoutCertificate(b)
	automatic.LoadStored()
	b.every(certificates.CheckEvery, "getting certificates", automatic.Check)
	return https{certificates: automatic, config: &tls.Config{
		MinVersion: tls.VersionTLS12,
		NextProtos: []string{certificates.ChallengeProtocol},
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			if hello.ServerName == "" {
				return local, nil
			}
			return automatic.GetCertificate(hello)
		},
	}}, nil
}

func warnOfDashboardWithoutCertificate(b base) {
	address, err := url.Parse(b.settings.DashboardURL)
	if err != nil || address.Scheme != "https" {
		return
	}
	if _, ours := b.site.Lookup(address.Hostname()); !ours {
		b.log.Warn("the host of --dashboard-url gets no certificate; add it with `duan domain add`, or put a proxy before it",
			"host", address.Hostname())
	}
}

// saveLocalCertificate comes once the ports are open, so that a second start by mistake
// does not replace the running node's.
func saveLocalCertificate(p *process, local *tls.Certificate) {
	err := durable.Write(localCertificatePath(p.settings.Data), func(w io.Writer) error {
		return pem.Encode(w, &pem.Block{Type: "CERTIFICATE", Bytes: local.Certificate[0]})
	})
	if err != nil {
		// A full disk must not keep links from redirecting.
		p.log.Warn("local commands will not trust this node", "error", err)
	}
}
