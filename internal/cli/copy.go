package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"duan/internal/server/engines"
	"duan/internal/store"
	"duan/internal/store/storecopy"
)

type copyCommand struct {
	From string `placeholder:"STORE" help:"The store to read, as for --store. Stop its servers first."`
	To   string `required:"" env:"DUAN_COPY_TO" placeholder:"STORE" help:"An empty store, or one that this copy was cut short on."`
	Live bool   `help:"Move a running service from SQLite to a shared store, with no --from. For admins."`
	Remote
}

func (c *copyCommand) Run(ctx context.Context, console Console) error {
	switch {
	case c.Live && c.From != "":
		return usagef("--live moves the store of the server that --server names, and takes no --from")
	case c.Live:
		return c.runLive(ctx, console)
	case c.From == "":
		return usagef("give --from, or --live to move a service that is running")
	case c.JSON:
		return usagef("--json goes with --live")
	}
	return c.runStopped(ctx, console)
}

func (c *copyCommand) runStopped(ctx context.Context, console Console) (err error) {
	from, err := engines.Read(ctx, c.From)
	if err != nil {
		return fmt.Errorf("--from: %w", err)
	}
	defer from.Close()
	to, err := engines.Open(ctx, c.To)
	if err != nil {
		return fmt.Errorf("--to: %w", err)
	}
	defer func() { err = errors.Join(err, to.Close()) }()

	finished, err := storecopy.FinishMove(ctx, from, to, engines.PlaceOf(c.To))
	if err != nil {
		return err
	}
	if finished {
		_, err = fmt.Fprintln(console.Out, "The service had already moved there. Servers can now start on the new store.")
		return err
	}
	return copyShowingProgress(ctx, console, from, to)
}

func copyShowingProgress(ctx context.Context, console Console, from, to store.Store) error {
	stage, count, bar := "", 0, console.newBar("", -1)
	endStage := func() {
		_ = bar.Finish()
		if count > 0 {
			fmt.Fprintf(console.Err, "%s%s: %d\n", strings.ToUpper(stage[:1]), stage[1:], count)
		}
	}
	err := storecopy.Copy(ctx, from, to, func(current storecopy.Stage, done int) {
		if now := current.String(); now != stage {
			endStage()
			stage, count, bar = now, 0, console.newBar(now, -1)
		}
		count += done
		_ = bar.Add(done)
	})
	endStage()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(console.Out, "Copied and verified.\n"+webhooksPaused)
	return err
}
