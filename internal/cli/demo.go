package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"duan/internal/server"
	"duan/internal/server/demo"
)

type demoCommand struct {
	Listen string `default:"127.0.0.1:8080" placeholder:"HOST:PORT" help:"The address to serve on."`
	Data   string `placeholder:"FOLDER" help:"A new folder to keep the data in. By default it is removed when the demo stops."`
	demo.Options
}

// Run reads no variable and no file of settings, so that it cannot reach a real store.
func (c *demoCommand) Run(ctx context.Context, console Console) (err error) {
	settings := server.Settings{Listen: c.Listen, Data: c.Data, StatsZone: demo.Zone, Demo: &c.Options}
	if err := kong.ApplyDefaults(&settings); err != nil {
		return err
	}
	settings.Brand.BrandName = "Tea shop"
	if c.Data == "" {
		settings.Data, err = os.MkdirTemp("", "duan-demo-")
		defer func() { err = errors.Join(err, os.RemoveAll(settings.Data)) }()
	} else {
		err = os.Mkdir(c.Data, 0o700)
	}
	if err != nil {
		return fmt.Errorf("the demo needs a new folder: %w", err)
	}
	fmt.Fprintln(console.Err, "Making up a tea shop's links, clicks and orders.")
	return server.Run(ctx, settings, console.Out, console.Err)
}
