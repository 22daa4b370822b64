package cli

import (
	"context"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"text/tabwriter"

	"duan/internal/link"
	"duan/internal/shorten"
)

// Group is the flags that pick a group of links.
type Group struct {
	Tag     string `help:"Only links with this tag."`
	Channel string `help:"Only links in this channel."`
	LongURL string `name:"long-url" aliases:"url" placeholder:"URL" help:"Only links to this destination."`
}

func (g *Group) query() url.Values {
	return url.Values{"tag": {g.Tag}, "channel": {g.Channel}, "longURL": {g.LongURL}}
}

// Filter is the flags that narrow a list of links.
type Filter struct {
	Search string `short:"q" placeholder:"WORDS" help:"Only links that hold these words."`
	Group
	Status string `enum:",active,disabled,banned,expired,used-up,deleted" default:"" help:"Only links that are active, disabled, banned, expired, used-up or deleted."`
}

func (f *Filter) query() url.Values {
	query := f.Group.query()
	query.Set("q", f.Search)
	query.Set("status", f.Status)
	return query
}

type listCommand struct {
	Filter
	Limit int `default:"50" help:"How many to show; 0 for all."`
	Remote
}

func (c *listCommand) Run(ctx context.Context, console Console) error {
	if c.Limit < 0 {
		return usagef("--limit cannot be negative")
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	var table []link.View
	query, shown := c.query(), 0
	for more := true; more && (c.Limit == 0 || shown < c.Limit); {
		size := shorten.MaxPage
		if c.Limit > 0 {
			size = min(size, c.Limit-shown)
		}
		query.Set("limit", strconv.Itoa(size))
		page, err := fetch[link.Page](ctx, client, call{method: "GET", path: "/links", query: query})
		if err != nil {
			return err
		}
		query.Set("cursor", page.Next)
		more, shown, table = page.Next != "", shown+len(page.Links), append(table, page.Links...)
		if len(table) >= shorten.MaxPage {
			if err := c.print(console, table); err != nil {
				return err
			}
			table = nil
		}
	}
	if err := c.print(console, table); err != nil {
		return err
	}
	if shown == 0 {
		fmt.Fprintln(console.Err, "No links.")
	} else if query.Get("cursor") != "" {
		fmt.Fprintln(console.Err, "There may be more; --limit 0 shows all.")
	}
	return nil
}

func (c *listCommand) print(console Console, views []link.View) error {
	if !c.JSON {
		return printLinks(console, views)
	}
	for _, view := range views {
		if err := console.printJSON(view); err != nil {
			return err
		}
	}
	return nil
}

func printLinks(console Console, views []link.View) error {
	return printTable(console, []string{"SHORT URL", "CLICKS", "STATUS", "CREATED", "DESTINATION"}, views, func(v link.View) []string {
		return []string{v.ShortURL, strconv.FormatInt(v.Clicks, 10), string(v.Status), v.CreatedAt.Local().Format(minuteLayout), v.LongURL}
	})
}

const minuteLayout = "2006-01-02 15:04"

// printTable prints items in columns, or nothing if there are none.
func printTable[T any](console Console, header []string, items []T, row func(T) []string) error {
	if len(items) == 0 {
		return nil
	}
	table := tabwriter.NewWriter(console.Out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, strings.Join(header, "\t"))
	for _, item := range items {
		cells := row(item)
		for i, cell := range cells {
			cells[i] = printable(cell)
		}
		fmt.Fprintln(table, strings.Join(cells, "\t"))
	}
	return table.Flush()
}
