package yield

import (
	"os"
	"runtime"
	"testing"
)

func TestAReaderRunsDuringAYield(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	read := make(chan struct{}, 1)
	go func() {
		defer out.Close()
		defer close(read)
		for one := make([]byte, 1); ; read <- struct{}{} {
			if _, err := out.Read(one); err != nil {
				return
			}
		}
	}()
	const tries = 200
	served := 0
	for range tries {
		if _, err := in.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		turnEnds.Store(0)
		if IfDue(); len(read) > 0 {
			served++
		}
		// The system may suspend the reader's thread for longer than all the tries
		// take. Waiting for the reader makes that cost one try.
		<-read
	}
	// Now and then the scheduler takes up the yielding goroutine first.
	if served < tries/2 {
		t.Errorf("the reader ran during %d of %d yields", served, tries)
	}
}

func TestAsideLeavesTheNumberOfProcessorsToGo(t *testing.T) {
	t.Setenv("GOMAXPROCS", "")
	runtime.SetDefaultGOMAXPROCS()
	usual := runtime.GOMAXPROCS(runtime.NumCPU() + 3)
	if err := Aside(func() error { return nil }); err != nil {
		t.Fatal(err)
	}
	if got := runtime.GOMAXPROCS(0); got != usual {
		t.Errorf("%d processors, want Go's own choice of %d", got, usual)
	}
}
