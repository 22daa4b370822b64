package server

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"sync/atomic"
	"time"

	"duan/internal/service/certificates"
)

const certificateCheck = 2 * time.Second

// certificate is the pair of files that HTTPS is served with.
type certificate struct {
	certFile, keyFile string
	// loaded is the content of both files, as it was when current was made.
	loaded  []byte
	current atomic.Pointer[tls.Certificate]
}

// reload keeps the old pair if the new one does not load, as happens between a
// renewal's writing one file and the other.
func (c *certificate) reload(context.Context) error {
	cert, errCert := os.ReadFile(c.certFile)
	key, errKey := os.ReadFile(c.keyFile)
	if err := errors.Join(errCert, errKey); err != nil {
		return err
	}
	both := bytes.Join([][]byte{cert, key}, []byte{0})
	if bytes.Equal(both, c.loaded) {
		return nil
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err == nil {
		c.loaded = both
		c.current.Store(&pair)
	}
	return err
}

// loadCertificate returns the configuration of HTTPS with --tls-cert, or else nil.
func loadCertificate(ctx context.Context, p *process) (*tls.Config, error) {
	if p.settings.TLSCert == "" {
		return nil, nil
	}
	c := &certificate{certFile: p.settings.TLSCert, keyFile: p.settings.TLSKey}
	if err := c.reload(ctx); err != nil {
		return nil, fmt.Errorf("--tls-cert and --tls-key: %w", err)
	}
	p.every(certificateCheck, "loading the new certificate", c.reload)
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return c.current.Load(), nil },
	}, nil
}

// https is how the ports are secured. config is nil for plain HTTP, and certificates without --auto-https.
type https struct {
	config       *tls.Config
	certificates *certificates.Service
}

func startHTTPS(ctx context.Context, b base, ports listeners) (https, error) {
	if b.settings.AutoHTTPS {
		return startAutoHTTPS(b, ports)
	}
	config, err := loadCertificate(ctx, b.process)
	return https{config: config}, err
}
