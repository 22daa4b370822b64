// Package e2e tests the built binary as its users meet it: by its commands, its
// API and its ports. It imports none of duan's rules, so that it can disagree
// with them. The files named harness_* hold what the tests share.
package e2e

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"duan/internal/testlab/launch"
)

// binary is the path of the program under test.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "duan-e2e-")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	binary = filepath.Join(dir, "duan")
	status := 1
	if err := launch.BuildDuan(context.Background(), binary); err != nil {
		fmt.Fprintln(os.Stderr, err)
	} else {
		status = m.Run()
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// touchSources makes "go test" drop its cached result when duan's code changes.
// It cannot see into the build above, but notes the files that a running test opens.
var touchSources = sync.OnceValue(func() error {
	if _, err := os.Stat("../go.mod"); err != nil {
		return err
	}
	for _, dir := range []string{"../cmd", "../internal"} {
		if err := filepath.WalkDir(dir, func(_ string, _ fs.DirEntry, err error) error { return err }); err != nil {
			return err
		}
	}
	return nil
})
