package yield

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

func TestAReaderRunsDuringAYield(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer in.Close()
	var read atomic.Int64
	go func() {
		defer out.Close()
		for one := make([]byte, 1); ; read.Add(1) {
			if _, err := out.Read(one); err != nil {
				return
			}
		}
	}()
	const tries = 200
	served := 0
	for sent := range int64(tries) {
		if _, err := in.Write([]byte{0}); err != nil {
			t.Fatal(err)
		}
		turnEnds.Store(0)
		if IfDue(); read.Load() > sent {
			served++
		}
	}
	// Now and then the scheduler takes up the yielding goroutine first.
	if served < tries/2 {
		t.Errorf("the reader ran during %d of %d yields", served, tries)
	}
}
