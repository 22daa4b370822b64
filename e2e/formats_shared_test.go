package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"duan/internal/testlab/cluster"
	"duan/internal/testlab/cluster/clustertest"
)

// frozenDump is the file of an archive that holds a shared store.
const frozenDump = "store.dump"

func frozenSharedPath(format int, engine cluster.Engine) string {
	return fmt.Sprintf("testdata/format-%d-%s.zip", format, engine)
}

func aStoreOfEveryFormatOpensWhole(t *testing.T, name cluster.Engine, engine cluster.Dumper) {
	if *freezeWith != "" {
		freezeShared(t, name, engine)
	}
	path := func(format int) string { return frozenSharedPath(format, name) }
	eachFrozen(t, path, func(was frozen, archive fs.FS) {
		address := clustertest.NewStore(t, engine)
		dump, err := fs.ReadFile(archive, frozenDump)
		must(t, err)
		must(t, engine.Load(t.Context(), address, string(dump)))

		before, err := engine.Dump(t.Context(), address)
		must(t, err)
		copied := "sqlite:" + filepath.Join(t.TempDir(), "copy.db")
		newShell(t).run(exitDone, "copy", "--from", address, "--to", copied)
		after, err := engine.Dump(t.Context(), address)
		must(t, err)
		if after != before {
			t.Error("the copy changed its source")
		}

		for _, address := range []string{address, copied} {
			s := newServer(t, append([]string{"--store", address}, frozenFlags...)...)
			must(t, os.CopyFS(s.data, archive))
			was.wantWhole(s, address)
		}
	})
}
