// Package yield lets long computations make way for requests.
//
// While every core is taken, Go looks at the network only every 10 ms, and
// runtime.Gosched does not make it look sooner. On a small server, each burst of
// background work would hold up every visit for that long.
package yield

import (
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// A turn grows, by a quarter at a time, to as long as the requests between two
// turns take. So a flood of them cannot starve the work, and one slow request
// does not make the others wait.
const (
	shortestTurn = 250 * time.Microsecond
	longestTurn  = 10 * time.Millisecond
)

var (
	start = time.Now()
	// The turn is shared, since all work shares the cores. turnEnds counts from start.
	turnLength, turnEnds atomic.Int64
)

// IfDue lets the requests that have arrived run, if the caller's turn is over.
// Otherwise it costs one reading of the clock.
func IfDue() {
	before := time.Since(start)
	if before < time.Duration(turnEnds.Load()) {
		return
	}
	pollNetwork()()
	runtime.Gosched()
	after := time.Since(start)
	length := max(shortestTurn, min(after-before, time.Duration(turnLength.Load())*5/4, longestTurn))
	turnLength.Store(int64(length))
	turnEnds.Store(int64(after + length))
}

var aside sync.Mutex

// Aside runs work that cannot call IfDue, such as one long statement of SQLite's.
// Go gets a further processor meanwhile, so the system shares out the cores, and
// that lets a request in as soon as it arrives. Callers take turns.
func Aside(work func() error) error {
	aside.Lock()
	defer aside.Unlock()
	processors := runtime.GOMAXPROCS(0)
	runtime.GOMAXPROCS(processors + 1)
	defer restoreProcessors(processors)
	return work()
}

// restoreProcessors lets Go follow a container's limit again, unless the operator fixed the number.
func restoreProcessors(before int) {
	if os.Getenv("GOMAXPROCS") != "" {
		runtime.GOMAXPROCS(before)
		return
	}
	runtime.SetDefaultGOMAXPROCS()
}

// pollNetwork returns a function that waits until Go has looked at the network,
// by sending a byte through a pipe that Go watches along with it. A sleep would
// do that too, but lasts a millisecond when no request comes.
var pollNetwork = sync.OnceValue(func() func() {
	out, in, err := os.Pipe()
	if err != nil {
		return func() {}
	}
	arrived := make(chan struct{})
	go func() {
		defer close(arrived)
		for one := make([]byte, 1); ; arrived <- struct{}{} {
			if _, err := out.Read(one); err != nil {
				in.Close()
				return
			}
		}
	}()
	one := []byte{0}
	return func() {
		if _, err := in.Write(one); err == nil {
			<-arrived
		}
	}
})
