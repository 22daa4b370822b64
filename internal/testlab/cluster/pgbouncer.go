package cluster

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"duan/internal/testlab/launch"
)

// PgBouncer starts PgBouncer in front of a PostgreSQL server, and returns a store's
// URL by way of it. It has its default settings, and so pools by session.
func (s *SQL) PgBouncer(ctx context.Context, store string) (string, error) {
	path, err := pgbouncer.find()
	if err != nil {
		return "", err
	}
	p, err := s.lab.newProcess("pgbouncer")
	if err != nil {
		return "", err
	}
	config := fmt.Sprintf(`[databases]
* = host=127.0.0.1 port=%s user=duan
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
`, portOf(s.Address), portOf(p.Address))
	if err := os.WriteFile(filepath.Join(p.Dir, "pgbouncer.ini"), []byte(config), 0o644); err != nil {
		return "", err
	}
	if err := launch.HandOver(p.Dir); err != nil {
		return "", err
	}
	p.unprivileged = true
	p.argv = []string{path, "pgbouncer.ini"}
	return strings.Replace(store, s.Address, p.Address, 1), p.Start(ctx)
}
