//go:build !unix

package server

import "math"

// openFileLimit returns how many files and connections the process may hold.
func openFileLimit() int { return math.MaxInt32 }
