package sqlstore

import (
	"strings"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

func useTLS(s site) {
	if s.name == cluster.MariaDB { // whose server has no TLS until it is given a certificate
		s.wantRefused(s.address+"?ssl-mode=REQUIRED", "TLS")
		s.wantRoundTrip(s.open(s.address+"?ssl-mode=PREFERRED"), "plain")
	}
	lab := clustertest.Lab(s.T)
	authority, err := lab.NewAuthority()
	check(s.T, err)
	stranger, err := lab.NewAuthority()
	check(s.T, err)
	address, err := s.server.Secure(s.Context(), authority)
	check(s.T, err)
	byOtherName := strings.Replace(address, "127.0.0.1", "localhost", 1)

	off, unchecked := "?ssl-mode=DISABLED", "?ssl-mode=REQUIRED"
	chain, identity := "?ssl-mode=VERIFY_CA&ssl-ca=", "?ssl-mode=verify_identity&ssl-ca="
	if s.name == cluster.Postgres {
		off, unchecked = "?sslmode=disable", "?sslmode=require"
		chain, identity = "?sslmode=verify-ca&sslrootcert=", "?sslmode=verify-full&sslrootcert="
	}
	s.wantRoundTrip(s.open(address+unchecked), "unchecked")
	s.wantRoundTrip(s.open(byOtherName+chain+authority.File), "chain")
	s.wantRoundTrip(s.open(address+identity+authority.File), "identity")
	s.wantRefused(address+chain+stranger.File, "unknown authority")
	s.wantRefused(byOtherName+identity+authority.File, "certificate is not valid")
	s.wantRefused(address+off, "app")
	s.wantRefused(strings.Replace(address, "app:", "app:wrong", 1)+unchecked, "password")

	if s.name != cluster.Postgres {
		own, err := authority.Issue("app")
		check(s.T, err)
		s.exec("ALTER USER app@'127.0.0.1' REQUIRE X509")
		s.wantRefused(address+unchecked, "Access denied")
		s.wantRoundTrip(s.open(address+unchecked+"&ssl-cert="+own+"&ssl-key="+own), "own")
	}
}

func TestAURLThatCannotBeUsedNamesTheCauseAndNotThePassword(t *testing.T) {
	const onPostgres, onMySQL = "postgres://app:hunter2@127.0.0.1/db?", "mysql://app:hunter2@127.0.0.1/db?"
	for address, want := range map[string]string{
		onPostgres + "sslmode=verify-full&sslrootcert=missing.pem": "missing.pem",
		onPostgres + "sslmode=yes":                                 "sslmode is invalid",
		onPostgres + "pool_max_conns=2":                            "at least 6",
		"postgres://app:hunter2%zz@127.0.0.1/db":                   "write it like",
		onMySQL + "ssl-ca=missing.pem":                             "missing.pem",
		onMySQL + "ssl-mode=yes":                                   "ssl-mode must be",
		onMySQL + "ssl-mode=REQUIRED&tls=false":                    "tls does not go with",
		onMySQL + "sslmode=require":                                "use ssl-mode",
		onMySQL + "useSSL=true":                                    "use ssl-mode",
		onMySQL + "strict=true":                                    "unknown parameter",
		onMySQL + "connect-timeout=5":                              "neither the driver's",
		onMySQL + "pool_max_conns=many":                            "must be a number",
	} {
		newEngine := mysqlEngine
		if strings.HasPrefix(address, "postgres") {
			newEngine = postgresEngine
		}
		_, err := newEngine(address)
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s gave %v, want %q", address, err, want)
		}
	}
}
