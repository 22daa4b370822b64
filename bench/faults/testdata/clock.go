// This file joins package server in the binary of a fault run.
package server

import (
	"os"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"
)

// steppedClock returns a clock that is wrong by the seconds in the file clock-offset.
// As when a real clock is stepped, its monotonic readings go on evenly.
func steppedClock() func() time.Time {
	var offset atomic.Int64
	read := func() {
		text, _ := os.ReadFile("clock-offset")
		if seconds, err := strconv.ParseInt(string(text), 10, 64); err == nil {
			offset.Store(seconds)
		}
	}
	read()
	go func() {
		for range time.Tick(20 * time.Millisecond) {
			read()
		}
	}()
	return func() time.Time {
		now := time.Now()
		// A Time begins with its wall clock, whose seconds lie above 30 bits of nanoseconds.
		*(*int64)(unsafe.Pointer(&now)) += offset.Load() << 30
		return now
	}
}
