package accounts

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"duan/internal/link"
	"duan/internal/store"
)

func heapInUse() float64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

// BenchmarkAMillionUsers times a node's start, and reports the memory that it then holds.
func BenchmarkAMillionUsers(b *testing.B) {
	records := newNode(b).records
	var batch []store.Record
	for id := link.Owner(3); id <= maxOwners; id++ {
		user := User{ID: id, Name: fmt.Sprint("user", id), Role: Member, CreatedAt: time.Now().UTC()}
		record, err := store.Encode(store.KindOwner, ownerName(id), ownerRecord{User: user})
		must(b, err)
		if batch = append(batch, record); id%1000 == 0 {
			must(b, records.AddRecords(b.Context(), batch))
			batch = nil
		}
	}
	before := heapInUse()
	var n node
	for b.Loop() {
		n = openNode(b, records)
	}
	b.ReportMetric((heapInUse()-before)/1e6, "MB")
	if _, err := n.AddUser(b.Context(), admin, NewUser{Name: "one more"}); !errTooManyUsers.Is(err) {
		b.Errorf("a further user gave %v", err)
	}
}
