package e2e

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"duan/internal/testlab/launch"

	"duan/internal/testlab/testenv"
)

// certify writes a new certificate for s.example.com, and returns a transport
// that trusts it alone.
func certify(t *testing.T, sh shell) (certFile, keyFile string, trusting *http.Transport) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	must(t, err)
	template := &x509.Certificate{DNSNames: []string{"s.example.com"}, NotAfter: time.Now().Add(time.Hour)}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	must(t, err)
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	must(t, err)
	certPEM, roots := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert}), x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	trusting = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: roots, ServerName: "s.example.com"}, DisableKeepAlives: true}
	return sh.file("cert.pem", string(certPEM)), sh.file("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret}))), trusting
}

func TestHTTPSOnBothPortsFollowsARenewal(t *testing.T) {
	s := newServer(t)
	certFile, keyFile, old := certify(t, s.shell)
	s.flags = []string{"--tls-cert", certFile, "--tls-key", keyFile}
	s.start()
	short := s.shell.run(0, "shorten", "--alias", "safe", example("safe")).stdout
	wantText(t, "the short URL", short, "https://")
	reachedWith := func(transport *http.Transport) error {
		for _, v := range s.listeners() {
			v.transport = transport
			if err := v.reaches("safe", example("safe")); err != nil {
				return err
			}
		}
		return nil
	}
	must(t, reachedWith(old))
	earlyClient := old.Clone()
	earlyClient.TLSClientConfig.NextProtos = []string{"http/1.0"}
	must(t, reachedWith(earlyClient))

	s.shell.file("key.pem", "half written")
	eventually(t, func() error {
		if !strings.Contains(s.stderr.String(), "certificate") {
			return os.ErrNotExist
		}
		return nil
	})
	must(t, reachedWith(old))

	_, _, renewed := certify(t, s.shell)
	eventually(t, func() error { return reachedWith(renewed) })
	if reachedWith(old) == nil {
		t.Error("the old certificate is still served")
	}
	s.shell.run(0, "expand", "safe")
}

func TestTheExampleNginxPassesVisitsAndCallsOn(t *testing.T) {
	nginx := testenv.Program(t, "nginx")
	s := startServer(t, "--base-url", "https://s.example.com")
	certFile, keyFile, transport := certify(t, s.shell)
	free, err := net.Listen("tcp", anyPort)
	must(t, err)
	must(t, free.Close())
	site, err := os.ReadFile(filepath.Join(testenv.Root(t), "deploy", "nginx.conf"))
	must(t, err)
	config := "daemon off; master_process off; pid nginx.pid; events {} http {\n"
	for _, kind := range []string{"client_body", "proxy", "fastcgi", "uwsgi", "scgi"} {
		config += kind + "_temp_path " + kind + ";\n"
	}
	config += strings.NewReplacer(
		"127.0.0.1:8080", strings.TrimPrefix(s.main.address, "http://"), "listen 443", "listen "+free.Addr().String(),
		"/etc/ssl/duan/fullchain.pem", certFile, "/etc/ssl/duan/privkey.pem", keyFile,
	).Replace(string(site)) + "}"
	proxy := exec.Command(nginx, "-p", s.shell.home, "-e", "stderr", "-c", s.shell.file("nginx.conf", config))
	proxy.Stderr = s.stderr
	running, err := launch.Start("nginx", proxy)
	must(t, err)
	t.Cleanup(running.Kill)

	front := endpoint{transport, "https://" + free.Addr().String()}
	eventually(t, func() error {
		_, err := front.send(request{method: "GET", target: "/-/readyz"})
		return err
	})
	calls, visits := s.client, s.main
	calls.endpoint, visits.endpoint = front, front
	long := calls.create(newLink{LongURL: example(strings.Repeat("a", 32_000)), Alias: "春/a"})
	must(t, visits.follows(long))
	if got := calls.get(long.Code); got.ShortURL != "https://s.example.com/%E6%98%A5/a" {
		t.Errorf("the short URL is %s", got.ShortURL)
	}
	mixOnPooledConnections(t, port{api: calls, visits: visits})

	keyed := yourlsAPI + "?action=version&signature=" + s.key
	visits.get(keyed, http.StatusOK)
	s.kill()
	visits.get(keyed, http.StatusBadGateway)
	visits.get("logged", http.StatusBadGateway)
	eventually(t, func() error {
		if !strings.Contains(s.stderr.String(), "GET /logged") {
			return errors.New("nginx has not logged the visit that failed")
		}
		return nil
	})
	wantNoText(t, "nginx's log", s.stderr.String(), s.key)
}
