package cli

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"duan/internal/store"
)

// A release build sets these with -ldflags -X.
var release, commit string

type versionCommand struct {
	JSON bool `help:"Print JSON."`
}

type version struct {
	Release string `json:"release"`
	Commit  string `json:"commit"`
	Format  int    `json:"format"`
	Go      string `json:"go"`
}

func thisVersion() version {
	v := version{Release: "development", Commit: "unknown", Format: store.Format, Go: runtime.Version()}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range info.Settings {
			if setting.Key == "vcs.revision" {
				v.Commit = setting.Value
			}
		}
	}
	if release != "" {
		v.Release, v.Commit = release, commit
	}
	return v
}

func (c *versionCommand) Run(console Console) error {
	v := thisVersion()
	if c.JSON {
		return console.printJSON(v)
	}
	_, err := fmt.Fprintf(console.Out, "duan %s (commit %s, store format %d, %s)\n", v.Release, v.Commit, v.Format, v.Go)
	return err
}
