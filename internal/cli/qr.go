package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"duan/internal/lib/qr"
	"duan/internal/link"
)

type qrCommand struct {
	Code   string `arg:"" optional:"" help:"A code, or a whole short URL. Without it, each link that the filters match gets a code, in a ZIP file."`
	Domain string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Filter `group:"Many links"`
	Remote
	Output     string    `short:"o" placeholder:"OUT" help:"A .png, .svg or .zip file, or - for standard output. By default the code is drawn in the terminal."`
	Format     qr.Format `enum:",png,svg" default:"" help:"png or svg. By default it follows OUT."`
	Size       int       `default:"512" help:"The width in pixels."`
	Color      string    `placeholder:"HEX" help:"The code's colour, such as 1a2b3c. By default, black."`
	Background string    `placeholder:"HEX" help:"A much lighter colour. By default, white."`
	Level      string    `placeholder:"LEVEL" help:"The least error correction: L, M, Q or H. By default, M."`
	Margin     *int      `placeholder:"N" help:"The free border, from 0 to 16 modules. By default, 4."`
	Logo       bool      `help:"Put the server's --qr-logo in the middle. That raises the level."`
	Source     string    `placeholder:"NAME" help:"Count the code's scans under this source, such as poster."`
}

func (c *qrCommand) options() qr.Options {
	return qr.Options{Color: c.Color, Background: c.Background, Level: c.Level, Margin: c.Margin, Logo: c.Logo}
}

func (c *qrCommand) Run(ctx context.Context, console Console) error {
	hasFilter := slices.ContainsFunc(slices.Concat(slices.Collect(maps.Values(c.query()))...), func(value string) bool { return value != "" })
	switch {
	case c.Code == "" && !hasFilter, c.Code != "" && hasFilter, c.Domain != "" && hasFilter:
		return usagef("give either a code, or filters such as --campaign")
	case hasFilter:
		return c.saveZip(ctx, console)
	}
	if c.Format == "" && c.Output == "" {
		return c.drawInTerminal(ctx, console)
	}
	if c.Format == "" {
		c.Format = qr.Format(strings.TrimPrefix(strings.ToLower(filepath.Ext(c.Output)), "."))
	}
	if c.Format != qr.PNG && c.Format != qr.SVG {
		return usagef("name the file .png or .svg, or give --format")
	}
	if err := qr.Check(c.Format, c.Size, c.options()); err != nil {
		return usageError{err}
	}
	image, err := c.fetchImage(ctx)
	if err != nil {
		return err
	}
	return console.writeOutput(c.Output, 0o666, func(out io.Writer) error {
		_, err := out.Write(image)
		return err
	})
}

func (c *qrCommand) target() *Target {
	return &Target{Code: c.Code, Domain: c.Domain, Remote: c.Remote}
}

func (c *qrCommand) saveZip(ctx context.Context, console Console) error {
	if c.Output != "-" && !strings.EqualFold(filepath.Ext(c.Output), ".zip") {
		return usagef("the codes of many links come in one file: add -o codes.zip")
	}
	c.Format = cmp.Or(c.Format, qr.PNG)
	if err := qr.Check(c.Format, c.Size, c.options()); err != nil {
		return usageError{err}
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	at := call{method: "GET", path: "/qr", query: c.query()}
	c.addTo(at.query)
	body, err := client.open(ctx, at)
	if err != nil {
		return err
	}
	defer body.Close()
	return console.writeOutput(c.Output, 0o666, func(out io.Writer) error {
		_, err := io.Copy(out, body)
		return err
	})
}

func (c *qrCommand) drawInTerminal(ctx context.Context, console Console) error {
	if c.Color != "" || c.Background != "" || c.Logo {
		return usagef("colours and a logo need an image: add -o code.png or -o code.svg")
	}
	view, err := c.target().send(ctx, "GET", nil)
	if err != nil {
		return err
	}
	address, err := link.WithSource(view.ShortURL, c.Source)
	if err != nil {
		return usageError{err}
	}
	code, err := qr.New(address, c.options())
	if err != nil {
		return usageError{err}
	}
	_, err = fmt.Fprintln(console.Out, code.Text(isTerminal(console.Out))+printable(address))
	return err
}

// fetchImage has the server draw the code, since only it has the logo.
func (c *qrCommand) fetchImage(ctx context.Context) ([]byte, error) {
	client, at, err := c.target().locate(ctx)
	if err != nil {
		return nil, err
	}
	at.method = "GET"
	at.path += "/qr"
	c.addTo(at.query)
	body, err := client.open(ctx, at)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	return io.ReadAll(body)
}

func (c *qrCommand) addTo(query url.Values) {
	query.Set("format", string(c.Format))
	query.Set("size", strconv.Itoa(c.Size))
	query.Set("color", c.Color)
	query.Set("background", c.Background)
	query.Set("level", c.Level)
	query.Set("source", c.Source)
	if c.Margin != nil {
		query.Set("margin", strconv.Itoa(*c.Margin))
	}
	if c.Logo {
		query.Set("logo", "true")
	}
}
