package cluster

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"

	"go.mongodb.org/mongo-driver/v2/bson"

	"duan/internal/testlab/launch"
)

// The servers in this file let one user in, over TLS alone. Their certificates are
// for 127.0.0.1.
const (
	secureUser = "app"
	// Password has characters that a URL must escape.
	Password = "p@ss/w:rd?%"
)

func secureURL(scheme, address, database string) string {
	u := url.URL{Scheme: scheme, User: url.UserPassword(secureUser, Password), Host: address, Path: database}
	return u.String()
}

// Secure restarts the server with TLS. It returns the URL of an empty database,
// with a user and a password and no parameters.
func (s *SQL) Secure(ctx context.Context, authority *Authority) (string, error) {
	certificate, err := authority.Issue("127.0.0.1")
	if err != nil {
		return "", err
	}
	if err := s.Stop(); err != nil {
		return "", err
	}
	database := newDatabaseName()
	if s.engine == Postgres {
		return secureURL("postgres", s.Address, database), s.startPostgresWithTLS(ctx, certificate, database)
	}
	s.argv = append(s.argv, "--ssl-cert="+certificate, "--ssl-key="+certificate, "--ssl-ca="+authority.File)
	if err := s.Start(ctx); err != nil {
		return "", err
	}
	return secureURL("mysql", s.Address, database), s.ExecAll(ctx, "",
		"CREATE DATABASE "+database,
		"CREATE USER "+secureUser+"@'127.0.0.1' IDENTIFIED BY '"+Password+"' REQUIRE SSL",
		"GRANT ALL ON "+database+".* TO "+secureUser+"@'127.0.0.1'")
}

func (s *SQL) startPostgresWithTLS(ctx context.Context, certificate, database string) error {
	if err := launch.HandOver(certificate); err != nil {
		return err
	}
	rules := "host all duan 127.0.0.1/32 trust\nhostssl all " + secureUser + " 127.0.0.1/32 scram-sha-256\n"
	if err := os.WriteFile(filepath.Join(s.Dir, "pg_hba.conf"), []byte(rules), 0o600); err != nil {
		return err
	}
	s.argv = append(s.argv, "-c", "ssl=on", "-c", "ssl_cert_file="+certificate, "-c", "ssl_key_file="+certificate)
	if err := s.Start(ctx); err != nil {
		return err
	}
	return s.ExecAll(ctx, "",
		"CREATE USER "+secureUser+" PASSWORD '"+Password+"'",
		"CREATE DATABASE "+database+" OWNER "+secureUser)
}

// Secure restarts a set of one member with TLS and access control, after which the
// member's Client is shut out. It returns the URL of an empty database, with a user
// whose only role is readWrite, and no parameters.
func (s *ReplicaSet) Secure(ctx context.Context, authority *Authority) (string, error) {
	member := s.Members[0]
	database := newDatabaseName()
	user := append(command("createUser", secureUser),
		bson.E{Key: "pwd", Value: Password}, bson.E{Key: "roles", Value: []string{"readWrite"}})
	if err := member.Client.Database(database).RunCommand(ctx, user).Err(); err != nil {
		return "", err
	}
	certificate, err := authority.Issue("127.0.0.1")
	if err != nil {
		return "", err
	}
	keyFile := filepath.Join(member.Dir, "members.key")
	if err := os.WriteFile(keyFile, []byte(rand.Text()), 0o600); err != nil {
		return "", err
	}
	// A clean stop would first wait 15 seconds for clients to leave.
	member.Kill()
	member.argv = append(member.argv, "--keyFile", keyFile, "--tlsMode", "requireTLS",
		"--tlsCertificateKeyFile", certificate, "--tlsCAFile", authority.File, "--tlsAllowConnectionsWithoutCertificates")
	return secureURL("mongodb", member.Address, database), member.Start(ctx)
}
