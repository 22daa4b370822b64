package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"duan/internal/service/bulk"
)

type bulkCommand struct {
	File   string `arg:"" help:"A CSV, TSV or xlsx file, or a plain list of URLs."`
	Output string `short:"o" placeholder:"OUT" help:"Where to write the rows with their links; - for standard output. By default, beside FILE, with -short in its name."`
	DryRun bool   `help:"Check every row, and make and write nothing."`
	bulk.BulkOptions
	Remote
}

func (c *bulkCommand) Run(ctx context.Context, console Console) error {
	extension := filepath.Ext(c.File)
	if c.Output == "" {
		c.Output = strings.TrimSuffix(c.File, extension) + "-short" + extension
	} else if isWorkbook(c.Output) != isWorkbook(c.File) && filepath.Ext(c.Output) != "" {
		return usagef("the output has the input's format, so name it with %q too", extension)
	} else if c.Output == "-" && c.JSON {
		return usagef("--json and -o - would both use standard output")
	}
	file, closer, err := openInput(c.File)
	if err != nil {
		return err
	}
	defer closer.Close()
	plan, err := bulk.NewPlan(file, c.BulkOptions, time.Now())
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	defer plan.Close()
	client, err := c.connect()
	if err != nil {
		return err
	}
	console.explain(plan.Rows, plan.Format, plan.Columns, plan.Notes)
	summary, err := c.run(ctx, console, client, plan)
	switch {
	case err != nil && summary.Rows > 0:
		return fmt.Errorf("stopped after %d rows, and wrote nothing; running it again makes no link twice: %w", summary.Rows, err)
	case err != nil:
		return err
	case c.JSON:
		err = console.printJSON(summary)
	case c.DryRun:
		fmt.Fprintf(console.Err, "Dry run: %d rows would give %d links, and %d would fail. Taken aliases and bans are not checked.\n", summary.Rows, summary.Made, summary.Failed)
	default:
		fmt.Fprintf(console.Err, "%d rows: %d new links, %d reused, %d failed. Wrote %s.\n", summary.Rows, summary.Made, summary.Reused, summary.Failed, c.Output)
	}
	if summary.Failed > 0 {
		return fmt.Errorf("%d of %d rows failed", summary.Failed, summary.Rows)
	}
	return err
}

func isWorkbook(path string) bool {
	return strings.HasPrefix(strings.ToLower(filepath.Ext(path)), ".xls")
}

func (c *bulkCommand) run(ctx context.Context, console Console, client *client, plan *bulk.Plan) (summary bulk.Summary, err error) {
	watcher, finish := console.watch("Shortening", plan.Rows)
	defer finish()
	if c.DryRun {
		service, err := client.Describe(ctx)
		if err != nil {
			return summary, err
		}
		return plan.DryRun(ctx, service, watcher)
	}
	err = console.writeOutput(c.Output, 0o666, func(out io.Writer) (err error) {
		summary, err = plan.Run(ctx, client, out, watcher)
		return err
	})
	return summary, err
}

// explain says how a file has been understood.
func (c Console) explain(rows int, format string, columns []bulk.Column, notes []string) {
	fmt.Fprintf(c.Err, "Read %d rows from %s.\n", rows, printable(format))
	for _, column := range columns {
		fmt.Fprintf(c.Err, "  %s: %s\n", column.Use, printable(column.String()))
	}
	for _, note := range notes {
		fmt.Fprintln(c.Err, printable(note))
	}
}

// watch shows a job's progress and its remarks on rows.
func (c Console) watch(doing string, rows int) (_ bulk.Watcher, finish func()) {
	bar := c.newBar(doing, int64(max(rows, 1)))
	return bulk.Watcher{
		Progress: func(done int) { _ = bar.Set(done) },
		Remark: func(r bulk.Remark) {
			_ = bar.Clear()
			if r.Code != "" {
				r.Code = fmt.Sprintf(" (%.80s)", r.Code)
			}
			fmt.Fprintf(c.Err, "row %d%s: %s\n", r.Row, printable(r.Code), printable(r.Text))
		},
	}, func() { _ = bar.Finish() }
}
