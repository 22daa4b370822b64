package e2e

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"duan/internal/testlab/testenv"
)

// openInChromium hides only that it has no window, which its own user agent would say.
func openInChromium(t *testing.T, proxy *httptest.Server, path string) *exec.Cmd {
	return exec.CommandContext(t.Context(), testenv.Program(t, "chromium"),
		"--headless", "--no-sandbox", "--disable-gpu", "--user-data-dir="+t.TempDir(), "--user-agent="+browser,
		"--ignore-certificate-errors", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--dump-dom", proxy.URL+path)
}

func openInFirefox(t *testing.T, proxy *httptest.Server, path string) *exec.Cmd {
	profile := t.TempDir()
	const noOutsideHosts = `user_pref("network.dns.disabled", true); user_pref("network.proxy.type", 0);`
	must(t, os.WriteFile(filepath.Join(profile, "user.js"), []byte(noOutsideHosts), 0o600))
	if certificate := proxy.Certificate(); certificate != nil {
		fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate.Raw)), " ", ":")
		trusted := fmt.Sprintf("%s:\tOID.2.16.840.1.101.3.4.2.1\t%s\t\n", proxy.Listener.Addr(), fingerprint)
		must(t, os.WriteFile(filepath.Join(profile, "cert_override.txt"), []byte(trusted), 0o600))
	}
	command := exec.CommandContext(t.Context(), testenv.Program(t, "firefox-esr"),
		"--headless", "--profile", profile, "--screenshot", filepath.Join(profile, "page.png"), proxy.URL+path)
	command.Env = append(os.Environ(), "HOME="+profile)
	return command
}

func TestRealBrowsersBehindAProxyArePeople(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "firefox-esr")
	s := startServer(t)
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "the shop") }))
	defer shop.Close()
	node, err := url.Parse(s.main.address)
	must(t, err)
	forward := &httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(node)
		r.Out.Header.Set("X-Forwarded-For", atHomeInUS)
	}}
	plain, secure := httptest.NewServer(forward), httptest.NewTLSServer(forward)
	defer plain.Close()
	defer secure.Close()

	for name, open := range map[string]func(*testing.T, *httptest.Server, string) *exec.Cmd{
		"Chromium": openInChromium, "Firefox": openInFirefox,
	} {
		for i, proxy := range []*httptest.Server{plain, secure} {
			l := s.create(newLink{LongURL: shop.URL, ExternalID: fmt.Sprint(name, i)})
			if output, err := open(t, proxy, "/"+l.Code).CombinedOutput(); err != nil {
				t.Fatalf("%s at %s: %v\n%s", name, proxy.URL, err, output)
			}
			s.awaitTotal(l.Code, total{Clicks: 1})
			wantShares(t, s.statsOf(l.Code).Countries, "[{US 1}]")
		}
	}
}
