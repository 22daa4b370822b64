package cli

import (
	"context"
	"fmt"

	"duan/internal/server/datadir"
)

type restoreCommand struct {
	File    string `arg:"" optional:"" help:"A backup of a SQLite store. It is only read."`
	InPlace bool   `help:"Take no file: say that the store, of any engine, has been put back by other means."`
	Data    string `env:"DUAN_DATA" placeholder:"FOLDER" help:"The server's data folder, if it is not the default."`
	Store   string `env:"DUAN_STORE" placeholder:"URL" help:"The server's --store, if it has one."`
}

func (c *restoreCommand) Run(ctx context.Context, console Console) error {
	if c.InPlace == (c.File != "") {
		return usagef("give either a backup's file or --in-place")
	}
	folder, err := datadir.Choose(c.Data)
	if err != nil {
		return err
	}
	if c.InPlace {
		if err := datadir.MarkRestored(ctx, c.Store, folder); err != nil {
			return err
		}
		_, err = fmt.Fprintln(console.Out, "Marked the store as restored. Start its servers.\n"+webhooksPaused)
		return err
	}

	done, err := datadir.Restore(ctx, c.File, c.Store, folder)
	if err != nil {
		return err
	}
	if done.Kept != "" {
		fmt.Fprintf(console.Out, "Kept the old store as %s.\n", done.Kept)
	}
	_, err = fmt.Fprintf(console.Out, "Restored %s. Start the server.\n%s\n", done.Store, webhooksPaused)
	return err
}
