package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"duan/internal/lib/qr"
)

type qrCommand struct {
	Target
	Output string    `short:"o" placeholder:"OUT" help:"A .png or .svg file, or - for standard output. By default the code is drawn in the terminal."`
	Format qr.Format `enum:",png,svg" default:"" help:"png or svg. By default it follows OUT."`
	Size   int       `default:"512" help:"The width in pixels."`
}

func (c *qrCommand) Run(ctx context.Context, console Console) error {
	if c.Format == "" && c.Output != "" {
		if c.Format = qr.Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(c.Output)), ".")); c.Format != qr.PNG && c.Format != qr.SVG {
			return usagef("name the file .png or .svg, or give --format")
		}
	}
	view, err := c.send(ctx, "GET", nil)
	if err != nil {
		return err
	}
	if c.Format == "" {
		code, err := qr.New(view.ShortURL)
		if err == nil {
			_, err = fmt.Fprintln(console.Out, code.Text(isTerminal(console.Out))+printable(view.ShortURL))
		}
		return err
	}
	image, err := qr.Image(view.ShortURL, c.Format, c.Size)
	if err != nil {
		return usageError{err}
	}
	return console.writeOutput(c.Output, 0o666, func(out io.Writer) error {
		_, err := out.Write(image)
		return err
	})
}
