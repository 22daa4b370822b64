package cluster

import (
	"os"
	"syscall"
)

const nobody = 65534

// attributes keeps a terminal's Ctrl-C from a server, so that the lab stops them
// in order, and ends the server if the lab's own process is killed.
func attributes(unprivileged bool) *syscall.SysProcAttr {
	a := &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	if unprivileged && os.Geteuid() == 0 {
		a.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return a
}

// handOver gives a folder to the user that unprivileged servers run as.
func handOver(dir string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(dir, nobody, nobody)
}
