package sqlstore_test

import (
	"path/filepath"
	"testing"

	"duan/internal/store"
	"duan/internal/testlab/cluster/clustertest"
)

func TestWritesGoOnOnADiskThatIsSmallerThanTheUsualWAL(t *testing.T) {
	disk, err := clustertest.Lab(t).Disk(8 << 20)
	clustertest.Check(t, err)
	s := openSQLite(t, filepath.Join(disk.Dir, "duan.db"))
	record := store.Record{Kind: store.KindSystem, Name: "rewritten", Body: make([]byte, 100<<10)}
	for ; record.Version < 300; record.Version++ {
		for i := range record.Body {
			record.Body[i]++
		}
		must(t, s.PutRecord(t.Context(), record))
	}
}
