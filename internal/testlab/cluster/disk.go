package cluster

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// ErrCannotMount says that this process may not mount a disk, which takes root on Linux.
var ErrCannotMount = errors.New("a tmpfs cannot be mounted")

// Disk is a small file system that can really be filled.
type Disk struct {
	Dir string
}

// Disk mounts a tmpfs of size bytes. Whatever uses it must have ended, or have
// been started by the lab, when the lab closes.
func (l *Lab) Disk(size int) (*Disk, error) {
	dir, err := os.MkdirTemp(l.Dir, "disk-")
	if err != nil {
		return nil, err
	}
	output, err := exec.Command("mount", "-t", "tmpfs", "-o", fmt.Sprint("size=", size), "tmpfs", dir).CombinedOutput()
	if err != nil {
		return nil, fmt.Errorf("%w: %w: %s", ErrCannotMount, err, output)
	}
	l.onClose(func() {
		_ = exec.Command("umount", dir).Run() // If it stays, Close fails to remove the folder.
	})
	return &Disk{Dir: dir}, nil
}

func (d *Disk) ballast() string { return filepath.Join(d.Dir, "ballast") }

// Fill takes all the room that is left.
func (d *Disk) Fill() error {
	file, err := os.Create(d.ballast())
	if err != nil {
		return err
	}
	defer file.Close()
	block := make([]byte, 1<<20)
	for err == nil {
		_, err = file.Write(block)
	}
	if errors.Is(err, syscall.ENOSPC) {
		return nil
	}
	return err
}

// Free gives back what Fill took.
func (d *Disk) Free() error { return os.Remove(d.ballast()) }

// GiveBack returns some of what Fill took.
func (d *Disk) GiveBack(bytes int64) error {
	info, err := os.Stat(d.ballast())
	if err != nil {
		return err
	}
	return os.Truncate(d.ballast(), max(0, info.Size()-bytes))
}
