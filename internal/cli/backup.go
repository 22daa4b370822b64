package cli

import "context"

type backupCommand struct {
	File string `arg:"" help:"Where to write the copy; - for standard output."`
	Remote
}

func (c *backupCommand) Run(ctx context.Context, console Console) error {
	return c.download(ctx, console, call{method: "GET", path: "/backup"}, c.File)
}
