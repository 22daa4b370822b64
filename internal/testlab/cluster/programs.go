package cluster

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// MissingError says that a program is not installed.
type MissingError struct {
	Program string
	// Source says where to get it.
	Source string
}

func (e *MissingError) Error() string {
	return e.Program + " is not on PATH; it comes with " + e.Source
}

// program is an executable, and the package that has it.
type program struct {
	name, source string
	// impostor, if set, is in the version of another program of the same name.
	impostor string
}

var (
	initdb         = program{name: "initdb", source: "Debian's postgresql"}
	mariadbd       = program{name: "mariadbd", source: "Debian's mariadb-server"}
	mariadbInstall = program{name: "mariadb-install-db", source: "Debian's mariadb-server"}
	pgBasebackup   = program{name: "pg_basebackup", source: "Debian's postgresql"}
	pgbouncer      = program{name: "pgbouncer", source: "Debian's pgbouncer"}
	haproxy        = program{name: "haproxy", source: "Debian's haproxy"}
	mysqld         = program{name: "mysqld", source: "conda-forge's mysql-server", impostor: "MariaDB"}
	mongod         = program{name: "mongod", source: "conda-forge's mongodb"}
	mongos         = program{name: "mongos", source: "conda-forge's mongodb"}
	pebble         = program{name: "pebble", source: "go install github.com/letsencrypt/pebble/v2/cmd/pebble"}
	valkeyServer   = program{name: "valkey-server", source: "conda-forge's valkey-server"}
)

// find looks on PATH, and then where Debian keeps servers that are not on it.
func (p program) find() (string, error) {
	postgres, _ := filepath.Glob("/usr/lib/postgresql/*/bin")
	slices.Reverse(postgres)
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), postgres, []string{"/usr/sbin"}) {
		if !filepath.IsAbs(dir) {
			continue
		}
		if path, err := exec.LookPath(filepath.Join(dir, p.name)); err == nil && !p.isImpostor(path) {
			return path, nil
		}
	}
	return "", &MissingError{p.name, p.source}
}

func (p program) isImpostor(path string) bool {
	if p.impostor == "" {
		return false
	}
	version, err := exec.Command(path, "--version").Output()
	return err != nil || bytes.Contains(version, []byte(p.impostor))
}
