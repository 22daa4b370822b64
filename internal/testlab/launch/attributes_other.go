//go:build !linux

package launch

import "os/exec"

func supervise(*exec.Cmd) {}

// DropRoot does nothing outside Linux.
func DropRoot(*exec.Cmd) {}

// HandOver does nothing outside Linux.
func HandOver(string) error { return nil }
