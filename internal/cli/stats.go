package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"duan/internal/link"
	"duan/internal/stats"
)

const (
	chartRows  = 31
	chartWidth = 40
	shownNames = 10
)

type statsCommand struct {
	Code   string `arg:"" optional:"" help:"A code, or a whole short URL. With none, all your links."`
	Domain string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Group
	From     string `placeholder:"WHEN" help:"A date, a time, or a length such as 7d or 24h. By default, from the first click; two days for hours, and 30 for --top."`
	To       string `placeholder:"WHEN" help:"A date, which is included, or a time. By default, now."`
	Interval string `enum:"hour,day,month" default:"day" help:"hour, day or month."`
	Zone     string `name:"tz" placeholder:"ZONE" help:"An IANA time zone. By default, this machine's."`
	Top      int    `placeholder:"N" help:"Show the N most clicked links instead."`
	CSV      bool   `help:"Print CSV."`
	Remote
}

func (c *statsCommand) Run(ctx context.Context, console Console) error {
	if c.Code != "" && (c.Top != 0 || c.Group != Group{}) {
		return usagef("--top, --tag, --channel and --long-url are for many links; leave the code out")
	} else if c.Code == "" && c.Domain != "" {
		return usagef("--domain says where a code is; give the code too")
	} else if c.Top < 0 || c.Top > stats.MaxTop {
		return usagef("--top must be from 1 to %d", stats.MaxTop)
	} else if c.CSV && c.JSON {
		return usagef("choose one of --csv and --json")
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	at := call{query: c.query()}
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
	report, err := fetch[stats.Report](ctx, client, at)
	switch {
	case err != nil:
		return err
	case c.JSON:
		return console.printJSON(report)
	case c.CSV:
		return report.WriteCSV(console.Out)
	}
	return printReport(console, &report, stats.Interval(c.Interval))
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

func describeCovered(c stats.Covered) string {
	text := "from " + c.From.Format(minuteLayout) + " to " + c.To.Format(minuteLayout+" -07:00")
	if !c.Exact {
		text += " (old days are rounded to UTC)"
	}
	return text
}

func printReport(console Console, r *stats.Report, interval stats.Interval) error {
	fmt.Fprintf(console.Out, "Clicks: %d, bots: %d, %s\n", r.Clicks, r.Bots, describeCovered(r.Covered))
	if r.Clicks == 0 {
		return nil
	}
	fmt.Fprintln(console.Out)
	printChart(console, r.Series, interval)
	for _, b := range r.Breakdowns() {
		shares := b.Shares
		if len(shares) > shownNames+1 {
			rest := stats.Share{Name: fmt.Sprintf("(%d more)", len(shares)-shownNames)}
			for _, s := range shares[shownNames:] {
				rest.Clicks += s.Clicks
			}
			shares = append(shares[:shownNames:shownNames], rest)
		}
		fmt.Fprintln(console.Out)
		err := printTable(console, []string{fmt.Sprintf("%-24s", strings.ToUpper(b.Name)), "CLICKS", "SHARE"}, shares, func(s stats.Share) []string {
			return []string{s.Name, strconv.FormatInt(s.Clicks, 10), fmt.Sprintf("%.1f%%", 100*float64(s.Clicks)/float64(r.Clicks))}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// printChart starts at the first click, and puts several points in each row if
// there are many.
func printChart(console Console, series []stats.Point, interval stats.Interval) {
	series = series[max(0, slices.IndexFunc(series, func(p stats.Point) bool { return p.Clicks > 0 })):]
	each := max(1, (len(series)+chartRows-1)/chartRows)
	if each > 1 {
		fmt.Fprintf(console.Out, "Each row is %d %ss.\n", each, interval)
	}
	var rows []stats.Point
	var most int64
	for points := range slices.Chunk(series, each) {
		row := stats.Point{Time: points[0].Time}
		for _, p := range points {
			row.Clicks += p.Clicks
		}
		rows, most = append(rows, row), max(most, row.Clicks)
	}
	layout := map[stats.Interval]string{stats.Hour: minuteLayout, stats.Day: "2006-01-02", stats.Month: "2006-01"}[interval]
	for _, row := range rows {
		bar := strings.Repeat("█", int((row.Clicks*chartWidth+most-1)/max(most, 1)))
		fmt.Fprintf(console.Out, "%s  %*d %s\n", row.Time.Format(layout), len(strconv.FormatInt(most, 10)), row.Clicks, bar)
	}
}
