package yield

import (
	"os"
	"runtime"
	"sync/atomic"
	"testing"
)

func oneCore(t *testing.T) {
	t.Helper()
	t.Setenv("GOMAXPROCS", "")
	before := runtime.GOMAXPROCS(1)
	t.Cleanup(func() { runtime.GOMAXPROCS(before) })
}

func TestAReaderRunsDuringAYield(t *testing.T) {
	oneCore(t)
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

func TestOneCoreGetsASecondThreadUnlessTheOperatorChose(t *testing.T) {
	for setting, want := range map[string]int{"": 2, "1": 1} {
		oneCore(t)
		t.Setenv("GOMAXPROCS", setting)
		got := 0
		Beside(func() { got = runtime.GOMAXPROCS(0) })
		if got != want {
			t.Errorf("with GOMAXPROCS=%q there were %d threads, want %d", setting, got, want)
		}
	}
}
