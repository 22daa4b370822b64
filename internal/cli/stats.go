package cli

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/service/stats"
)

type statsCommand struct {
	Code   string `arg:"" optional:"" help:"A code, or a whole short URL. With none, all your links."`
	Domain string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Group
	ExternalID []string `sep:"none" name:"external-id" placeholder:"ID" help:"Only the links of the customer with this id."`
	ClickFilter
	From     string `placeholder:"WHEN" help:"A date, a time, or a length such as 7d or 24h. By default, from the first click; two days for hours, and 30 for --top."`
	To       string `placeholder:"WHEN" help:"A date, which is included, or a time. By default, now."`
	Interval string `enum:"hour,day,week,month" default:"day" help:"hour, day, week or month."`
	Zone     string `name:"tz" placeholder:"ZONE" help:"An IANA time zone. By default, this machine's."`
	Top      int    `placeholder:"N" help:"Show the N most clicked links instead."`
	CSV      bool   `help:"Print CSV."`
	Remote
}

// ClickFilter is the flags that narrow a report to some of its clicks.
type ClickFilter struct {
	Source  []string `sep:"none" help:"Only clicks from this source, as the report names it."`
	Country []string `sep:"none" placeholder:"CODE" help:"Only clicks from this country, such as CN."`
	Region  []string `sep:"none" help:"Only clicks from this province or state."`
	Device  []string `sep:"none" help:"Only clicks from this kind of device, such as mobile."`
	Browser []string `sep:"none" help:"Only clicks from this browser or app, such as WeChat."`
	System  []string `sep:"none" help:"Only clicks from this system, such as iOS."`
	Rule    []string `sep:"none" help:"Only clicks that this rule took."`
}

func (f *ClickFilter) given() bool { return f.query().Encode() != "" }

func (f *ClickFilter) query() url.Values {
	return url.Values{
		"source": f.Source, "country": f.Country, "region": f.Region, "device": f.Device,
		"browser": f.Browser, "system": f.System, "rule": f.Rule,
	}
}

func (c *statsCommand) Run(ctx context.Context, console Console) error {
	if c.Code != "" && (c.Top != 0 || c.Group.given()) {
		return usagef("--top and filters such as --tag are for many links; leave the code out")
	} else if c.Code == "" && c.Domain != "" {
		return usagef("--domain says where a code is; give the code too")
	} else if c.Top < 0 || c.Top > stats.MaxTop {
		return usagef("--top must be from 1 to %d", stats.MaxTop)
	} else if c.Top != 0 && (c.ClickFilter.given() || len(c.ExternalID) > 0) {
		return usagef("--top ranks all of a link's clicks; leave out --external-id and filters such as --country")
	} else if c.CSV && c.JSON {
		return usagef("choose one of --csv and --json")
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	at := call{query: c.Group.query()}
	if c.Code != "" {
		if at, err = client.locate(ctx, link.Ref{Domain: c.Domain, Code: c.Code}); err != nil {
			return err
		}
	}
	at.method, at.path = "GET", at.path+"/stats"
	at.query.Set("from", c.From)
	at.query.Set("to", c.To)
	at.query.Set("interval", c.Interval)
	at.query.Set("tz", cmp.Or(c.Zone, localZone()))
	if c.Top != 0 {
		at.path += "/top"
		at.query.Set("limit", strconv.Itoa(c.Top))
		return c.showTop(ctx, console, client, at)
	}
	at.query["externalID"] = c.ExternalID
	maps.Copy(at.query, c.ClickFilter.query())
	report, err := fetch[stats.Report](ctx, client, at)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(report)
	case c.CSV:
		return report.WriteCSV(console.Out)
	}
	return printReport(console, &report, stats.Interval(c.Interval), c.ClickFilter.given())
}

// localZone returns the IANA name of this machine's zone, or UTC where Go
// cannot tell it.
func localZone() string {
	name := strings.TrimPrefix(os.Getenv("TZ"), ":")
	if name == "" {
		name, _ = filepath.EvalSymlinks("/etc/localtime")
	}
	if _, zone, found := strings.Cut(name, "zoneinfo/"); found {
		name = zone
	}
	if !stats.IsZone(name) || name == "" {
		return "UTC"
	}
	return name
}

func (c *statsCommand) showTop(ctx context.Context, console Console, client *client, at call) error {
	ranking, err := fetch[stats.Ranking](ctx, client, at)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(ranking)
	case c.CSV:
		return ranking.WriteCSV(console.Out)
	}
	fmt.Fprintf(console.Out, "Most clicked %s\n\n", describeCovered(ranking.Covered))
	return printTable(console, []string{"SHORT URL", "CLICKS", "BOTS", "DESTINATION"}, ranking.Links, func(r stats.Ranked) []string {
		return []string{r.Link.ShortURL, strconv.FormatInt(r.Clicks, 10), strconv.FormatInt(r.Bots, 10), r.Link.LongURL}
	})
}
