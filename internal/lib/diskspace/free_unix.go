//go:build unix

package diskspace

import "golang.org/x/sys/unix"

func free(folder string) (uint64, error) {
	var disk unix.Statfs_t
	err := unix.Statfs(folder, &disk)
	return uint64(disk.Bavail) * uint64(disk.Bsize), err //nolint:unconvert // The types differ between systems.
}
