package e2e

import (
	"context"
	"errors"
	"net/http"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

func TestRedisWorksWithTLSAPasswordAndKeysUnderDuanAlone(t *testing.T) {
	lab := clustertest.Lab(t)
	authority, err := lab.NewAuthority()
	must(t, err)
	type starter func(context.Context, *cluster.Authority, string) (*cluster.ValkeyGroup, error)
	for name, c := range map[string]struct {
		start    starter
		dataName string
	}{
		"Sentinel":                    {lab.SecureValkeySentinel, "127.0.0.1"},
		"Cluster":                     {lab.SecureValkeyCluster, "127.0.0.1"},
		"SentinelWithOneNameForEvery": {lab.SecureValkeySentinel, "localhost"},
	} {
		t.Run(name, func(t *testing.T) {
			group, err := c.start(t.Context(), authority, c.dataName)
			clustertest.Check(t, err)
			s := newServer(t, "--redis", group.URL+"&client_name=from-the-url&route_randomly=true")
			s.shell = s.shell.with("SSL_CERT_FILE=" + authority.File)
			s.start()
			s.mustCall(http.MethodPost, "/links", `{"longURL":"https://example.com/","alias":"rated","visitRate":"1000/h"}`)

			data := group.Servers[0].Client
			eventually(t, func() error {
				_, err := s.main.send(s.main.request(http.MethodGet, "rated"))
				if err == nil && len(data.Keys(t.Context(), "duan:*:rate:*").Val()) == 0 {
					err = errors.New("no rate has reached Redis")
				}
				return err
			})
			wantText(t, "the list of clients", data.ClientList(t.Context()).Val(), "name=from-the-url", "user=app")
			wantText(t, "the log", s.stderr.String(), "route_randomly")
		})
	}
}

func TestARedisWhoseCertificateHasNeitherNameIsNotUsed(t *testing.T) {
	lab := clustertest.Lab(t)
	authority, err := lab.NewAuthority()
	must(t, err)
	group, err := lab.SecureValkeySentinel(t.Context(), authority, "another.test")
	clustertest.Check(t, err)
	s := newServer(t, "--redis", group.URL)
	s.shell = s.shell.with("SSL_CERT_FILE=" + authority.File)
	s.start()
	eventually(t, func() error {
		if s.metricValue("duan_redis_failures_total") == 0 {
			return errors.New("no call to Redis has failed")
		}
		return nil
	})
	wantNoText(t, "the list of clients", group.Servers[0].Client.ClientList(t.Context()).Val(), "user=app")
}
