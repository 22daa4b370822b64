package server

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
)

func TestTheMemoryLimitIsTheBudgetWhileThatHasRoom(t *testing.T) {
	use := heapUse{live: 250e6, filters: 70e6, overhead: 30e6}
	if got, want := use.limit(256e6), int64(256e6+70e6+slack); got != want {
		t.Errorf("the limit is %d, want %d", got, want)
	}
}

func TestAHeapPastItsBudgetStillHasRoomForGarbage(t *testing.T) {
	// Keeping every other object leaves gaps, which count against the limit too.
	kept := make([]*[1024]byte, 100_000)
	for i := range kept {
		kept[i] = new([1024]byte)
	}
	for i := 0; i < len(kept); i += 2 {
		kept[i] = nil
	}
	runtime.GC()
	use := readHeapUse()
	defer debug.SetGCPercent(debug.SetGCPercent(gcPercent))
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(use.limit(1e6)))
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	metrics.Read(goal)
	if room := int64(goal[0].Value.Uint64()) - use.live; room < minGarbage/2 {
		t.Errorf("with %+v, the heap may grow by only %d bytes before the next collection", use, room)
	}
	runtime.KeepAlive(kept)
}
