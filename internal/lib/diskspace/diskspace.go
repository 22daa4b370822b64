// Package diskspace says how much room a disk has left.
package diskspace

import "math"

// Free returns the bytes that this process may still write to the disk that holds a folder.
// If the system cannot say, it returns the largest number, and a write finds out.
func Free(folder string) int64 {
	bytes, err := free(folder)
	if err != nil {
		return math.MaxInt64
	}
	return int64(min(bytes, math.MaxInt64))
}
