package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"duan/internal/files/results"
)

type resultsCommand struct {
	File   string `arg:"" help:"A CSV, TSV or xlsx file that has short links, such as bulk writes."`
	Output string `short:"o" placeholder:"OUT" help:"Where to write the rows with their clicks; - for standard output. By default, beside FILE, with -results, -clicked or -unclicked in its name."`
	results.Options
	Remote
}

func (c *resultsCommand) Run(ctx context.Context, console Console) error {
	output, err := sheetOutput(c.File, c.Output, "-"+cmp.Or(string(c.Only), "results"), c.JSON)
	if err != nil {
		return err
	}
	if c.Only != "" && isSameFile(c.File, output) {
		return usagef("with --only, writing over %s would lose its other rows; give -o another name", c.File)
	}
	file, closer, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer closer.Close()
	client, err := c.connect()
	if err != nil {
		return err
	}
	sheet, err := results.Open(ctx, client, file, c.Options, time.Now())
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	defer sheet.Close()
	fmt.Fprintf(console.Err, "Reading %s.\n", printable(sheet.Format.String()))
	console.explainChoices(sheet.Findings)

	var summary results.Summary
	watcher, finish := console.watch("Counting", unknownRows)
	err = console.writeOutput(output, 0o666, func(out io.Writer) (err error) {
		summary, err = sheet.Run(ctx, out, watcher)
		return err
	})
	finish()
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	if c.JSON {
		err = console.printJSON(summary)
	} else {
		fmt.Fprintf(console.Err, "%d rows: %d clicked, %d unclicked, %d unknown, %d without a link. Wrote %s.\n",
			summary.Rows, summary.Clicked, summary.Unclicked, summary.Unknown, summary.WithoutLink, output)
	}
	if summary.Failed > 0 {
		return fmt.Errorf("%d of %d rows have a cell that is not one of your links", summary.Failed, summary.Rows)
	}
	return err
}

// isSameFile is false if either cannot be found.
func isSameFile(a, b string) bool {
	first, errFirst := os.Stat(a)
	second, errSecond := os.Stat(b)
	return errFirst == nil && errSecond == nil && os.SameFile(first, second)
}
