package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"duan/internal/testlab/cluster/clustertest"
)

type checklist struct {
	Checks []struct {
		Name, Detail string
		OK           bool
	}
}

// awaitCheck runs doctor until a check has that result and says that text.
func (s *server) awaitCheck(name string, ok bool, text string) {
	s.t.Helper()
	eventually(s.t, func() error {
		status, printed := s.shell.try("doctor", "--json")
		if printed.stdout == "" {
			s.t.Fatalf("doctor said only: %s", printed.stderr)
		}
		for _, c := range decode[checklist](s.t, printed.stdout).Checks {
			if c.Name == name && c.OK == ok && strings.Contains(c.Detail, text) && (ok || status == exitFailed) {
				return nil
			}
		}
		return fmt.Errorf("want %s with ok=%v and %q; doctor exited with %d: %s", name, ok, text, status, printed.stdout)
	})
}

// keepIndoors gives a server a proxy that refuses everything, so that the check of a
// made-up base URL does not leave this machine.
func (s *server) keepIndoors() {
	proxy := httptest.NewServer(http.NotFoundHandler())
	s.t.Cleanup(proxy.Close)
	s.shell = s.shell.with("HTTP_PROXY="+proxy.URL, "HTTPS_PROXY="+proxy.URL)
}

func TestDoctorPassesANewLocalServerAndNamesAStoppedOne(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--log-level", "warn")
	wantText(t, "the checks", s.shell.run(exitDone, "doctor").stdout,
		"store", "base-url", "proxy", "backups", "disk", "clicks", "webhooks", "certificates", "clocks")
	s.shell.run(exitDone, "health")
	if s.readMetric(`duan_build_info{commit="unknown",version="development"}`) != 1 {
		t.Error("the metrics lack the version")
	}
	s.stop()
	wantNoText(t, "the log", s.stderr.String(), "INFO")
	s.awaitCheck("server", false, "does not answer")
	s.shell.run(exitFailed, "health")
}

func TestDoctorSaysWhatAnswersAtTheBaseURL(t *testing.T) {
	t.Parallel()
	var target atomic.Pointer[url.URL]
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if to := target.Load(); to != nil {
			httputil.NewSingleHostReverseProxy(to).ServeHTTP(w, r)
		} else {
			http.Redirect(w, r, "/elsewhere", http.StatusFound)
		}
	}))
	defer front.Close()
	leadTo := func(s *server) {
		to, err := url.Parse(s.public.address)
		must(t, err)
		target.Store(to)
	}
	s := startServer(t, "--base-url", front.URL)
	s.awaitCheck("base-url", false, "redirects to /elsewhere")
	leadTo(startServer(t))
	s.awaitCheck("base-url", false, "other than this service")
	leadTo(s)
	s.awaitCheck("base-url", true, front.URL)
	front.Close()
	s.awaitCheck("base-url", false, "cannot reach")

	startServer(t, "--public-listen", ":0").awaitCheck("base-url", false, "Set --base-url")
}

func TestDoctorAndTheDashboardMissARealServersBackup(t *testing.T) {
	t.Parallel()
	s := newServer(t, "--base-url", "http://s.example")
	s.keepIndoors()
	s.start()
	s.awaitCheck("backups", false, "There is no backup")
	admin := s.signIn("admin")
	wantText(t, "the page", admin.get("admin/checks", http.StatusOK).body, "Needs attention", "There is no backup")
	inChinese := admin.request(http.MethodGet, "admin/checks", "")
	inChinese.header.Set("Accept-Language", "zh-TW")
	wantText(t, "the page", s.main.want(inChinese, http.StatusOK).body, "沒有備份")
	s.shell.run(exitDone, "backup", "copy.db")
	s.awaitCheck("backups", true, "The last backup")

	startServer(t, "--backup-dir", t.TempDir()).awaitCheck("backups", true, "The last backup")
	startServer(t, "--backup-dir", s.shell.file("no-folder", "")).awaitCheck("backups", false, "not a directory")
}

func TestDoctorNamesAProxyThatForwardsMostVisits(t *testing.T) {
	t.Parallel()
	s := startServer(t, "--trusted-proxies", "10.0.0.0/8")
	forwarded := s.public.request(http.MethodGet, "unknown").from("203.0.113.9")
	s.wantStatus("unknown", http.StatusNotFound)
	s.public.want(forwarded, http.StatusNotFound)
	s.awaitCheck("proxy", true, "")
	for range 3 {
		s.public.want(forwarded, http.StatusNotFound)
	}
	s.awaitCheck("proxy", false, "127.0.0.1")
}

func TestDoctorNamesAFullDisk(t *testing.T) {
	t.Parallel()
	s, _ := startOnSmallDisk(t)
	s.awaitCheck("disk", false, s.data)
}

func TestDoctorWorksWhileTheStoreIsAway(t *testing.T) {
	t.Parallel()
	postgres, err := clustertest.Lab(t).Postgres(t.Context())
	clustertest.Check(t, err)
	address, err := postgres.NewStore(t.Context())
	must(t, err)
	relay := relayTo(t, address)
	s := startServer(t, "--store", relay.URL)
	s.shell.run(exitDone, "doctor")
	relay.Cut()
	s.awaitLogged("the store does not answer")
	s.awaitCheck("store", false, "takes no writes")
	relay.Restore()
	s.awaitLogged("the store is back")
	s.awaitCheck("store", true, "")
}

func TestDoctorNamesALockedStoreAndClicksThatWaitOrAreLost(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	l := s.create(newLink{LongURL: example("locked")})
	unlock := s.lockStore()
	// Damage at a file's very end would be taken for a crash, so one file must get several writes.
	for range 5 {
		before := s.readMetric("duan_click_journal_bytes")
		s.wantRedirect(l.Code, l.LongURL)
		s.awaitMetricAbove("duan_click_journal_bytes", before)
	}
	s.awaitCheck("store", false, "takes no writes")
	s.awaitCheck("clicks", false, "clicks wait")

	files, err := filepath.Glob(filepath.Join(s.data, "journal", "*"))
	must(t, err)
	for _, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		if len(data) > 0 {
			data[len(data)/2] ^= 1
			must(t, os.WriteFile(file, data, 0o600))
		}
	}
	unlock()
	s.awaitCheck("clicks", false, "clicks were lost")
	s.awaitLogged("the store takes clicks again")
}

func TestDoctorNamesFailingAndPausedWebhooks(t *testing.T) {
	t.Parallel()
	for status, text := range map[int]string{http.StatusInternalServerError: "fail", http.StatusGone: "is paused"} {
		receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(status) }))
		t.Cleanup(receiver.Close)
		s := startServer(t, toLoopback...)
		hook := s.addWebhook(receiver.URL, "link.created")
		s.create(newLink{LongURL: example("waits")})
		s.awaitCheck("webhooks", false, hook.ID+" "+text)
		s.awaitMetricAbove("duan_webhook_events_waiting", 0)
	}
}

func TestAMembersFailingWebhookIsInNoCheckOrMetric(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	mei := s.addUser("mei", "member")
	hook := mei.addWebhook(startReceiver(t).URL, "link.created")
	mei.create(newLink{LongURL: example("waits")})
	mei.awaitWebhook(hook.ID, func(w webhook) bool { return w.Failures > 0 })
	s.shell.run(exitDone, "doctor")
	for _, metric := range []string{"duan_webhook_events_waiting", `duan_webhook_tries_total{result="failed"}`} {
		if got := s.readMetric(metric); got != 0 {
			t.Errorf("%s is %v", metric, got)
		}
	}
}

func TestDoctorNamesACertificateThatEndsOrIsRefused(t *testing.T) {
	t.Parallel()
	s := newServer(t)
	certFile, keyFile, trusting := certify(t, s.shell)
	s.flags = []string{"--tls-cert", certFile, "--tls-key", keyFile}
	s.start()
	s.awaitCheck("certificates", false, "s.example.com is valid only until")
	s.transport = trusting
	s.awaitMetricAbove("duan_certificate_expiry_timestamp_seconds", time.Now().Unix())

	// The authority reaches only the first node, which is not started.
	n := newSecureNodes(t, 2, time.Hour)[1]
	n.keepIndoors()
	n.start()
	n.awaitCheck("certificates", false, "No certificate could be got for s.test")
}
