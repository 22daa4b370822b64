package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"strconv"
	"strings"
	"time"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/stats"
	"duan/internal/store/tally"
)

// followPause is the time between two polls of the feed.
const followPause = time.Second

type clicksCommand struct {
	Link     string `arg:"" optional:"" name:"code" help:"A code, or a whole short URL. With none, all your links."`
	Code     string `hidden:""`
	Domain   string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Campaign string `placeholder:"NAME" help:"Only links in this campaign."`
	Owner    string `placeholder:"USER" help:"Only this user's links."`
	Team     string `placeholder:"NAME" help:"This team's links, and not your own."`
	From     string `placeholder:"WHEN" help:"A date, a time, or a length such as 7d or 24h. By default, the oldest click that is kept."`
	To       string `placeholder:"WHEN" help:"A date, which is included, or a time."`
	Zone     string `name:"tz" placeholder:"ZONE" help:"The IANA time zone of those dates. By default, this machine's."`
	Follow   bool   `short:"f" help:"Go on printing new clicks, until interrupted."`
	CSV      bool   `help:"Print CSV."`
	Remote
}

var clickTable = table[stats.Click]{
	header: clickHeader(),
	row: func(c stats.Click) []string {
		if c.Bot {
			c.Values[tally.Device] = strings.TrimSpace("bot " + string(c.BotKind) + " " + string(c.BotReason))
		}
		cells := []string{c.Time.Local().Format(time.DateTime), c.ShortURL, c.Values[tally.Channel], c.ExternalID}
		for _, d := range stats.Filterable() {
			cells = append(cells, c.Values[d])
		}
		return cells
	},
}

func clickHeader() []string {
	header := []string{"TIME", "SHORT URL", "CHANNEL", "EXTERNAL ID"}
	for _, d := range stats.Filterable() {
		header = append(header, strings.ToUpper(d.Breakdown().Field))
	}
	return header
}

func (c *clicksCommand) Run(ctx context.Context, console Console) error {
	if c.CSV && c.JSON {
		return usagef("choose one of --csv and --json")
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	query, err := c.query(ctx, client)
	if err != nil {
		return err
	}
	printer := clickPrinter{command: c, console: console}
	for reached, waiting := false, false; ; {
		page, err := fetch[stats.ClickPage](ctx, client, call{method: "GET", path: "/clicks", query: query})
		switch {
		case c.Follow && errors.Is(err, errInterrupted):
			return nil
		case c.Follow && reached && err != nil && fault.IsServerSide(err):
			if !waiting {
				fmt.Fprintln(console.Err, "Waiting for the server:", err)
			}
			waiting = true
		case err != nil:
			return err
		default:
			reached, waiting = true, false
			query.Set("cursor", page.Next)
			if err := printer.print(page); err != nil || !page.More && !c.Follow {
				return err
			}
		}
		if !page.More {
			select {
			case <-time.After(followPause):
			case <-ctx.Done():
				return nil
			}
		}
	}
}

func (c *clicksCommand) query(ctx context.Context, client *client) (_ url.Values, err error) {
	ref := link.Ref{Domain: c.Domain, Code: cmp.Or(c.Link, c.Code)}
	if ref.Code != "" {
		ref, err = client.resolve(ctx, ref)
	}
	return url.Values{
		"code": {ref.Code}, "domain": {ref.Domain}, "campaign": {c.Campaign}, "owner": {c.Owner}, "team": {c.Team},
		"from": {c.From}, "to": {c.To}, "tz": {cmp.Or(c.Zone, localZone())},
		"limit": {strconv.Itoa(stats.MaxClickPage)},
	}, err
}

// clickPrinter prints the pages of one feed.
type clickPrinter struct {
	command *clicksCommand
	console Console
	csv     *stats.ClickCSV
	printed bool
}

func (p *clickPrinter) print(page stats.ClickPage) (err error) {
	if p.command.CSV {
		if p.csv == nil {
			if p.csv, err = stats.StartClickCSV(p.console.Out); err != nil {
				return err
			}
		}
		return p.csv.Write(page.Clicks)
	}
	endsEmpty := !p.printed && !page.More && !p.command.Follow
	if len(page.Clicks) == 0 && !endsEmpty {
		return nil
	}
	if p.printed && p.command.Follow && !p.command.JSON {
		return p.printRows(page.Clicks)
	}
	p.printed = true
	return clickTable.show(p.console, &p.command.Remote, page.Clicks...)
}

// printRows goes on with a table. Its header still sets the least width of each column.
func (p *clickPrinter) printRows(clicks []stats.Click) error {
	var text strings.Builder
	if err := printTable(Console{Out: &text}, clickTable.header, clicks, clickTable.row); err != nil {
		return err
	}
	_, rows, _ := strings.Cut(text.String(), "\n")
	_, err := io.WriteString(p.console.Out, rows)
	return err
}
