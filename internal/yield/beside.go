package yield

import (
	"os"
	"runtime"
)

// Beside runs work that waits on the disk. On a machine with one core it lets Go
// run a second thread meanwhile, since Go can take 10 ms to notice that its only
// one is in a sync. Kept for good, that thread would cost a fifth of the rate.
func Beside(work func()) {
	if runtime.GOMAXPROCS(0) == 1 && os.Getenv("GOMAXPROCS") == "" {
		runtime.GOMAXPROCS(2)
		defer runtime.SetDefaultGOMAXPROCS()
	}
	work()
}
