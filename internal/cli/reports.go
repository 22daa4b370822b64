package cli

import (
	"context"
	"net/url"
	"strings"

	"duan/internal/service/abuse"
	"duan/internal/store/audit"
	"duan/internal/web/api"
)

type reportCommands struct {
	List   reportList   `cmd:"" help:"List reports of abuse, newest first."`
	Ban    reportBan    `cmd:"" help:"Ban what a report is about, and remove the report."`
	Remove reportRemove `cmd:"" help:"Dismiss a report."`
}

type reportList struct{ Paged }

func (c *reportList) Run(ctx context.Context, console Console) error {
	reports := table[abuse.Report]{[]string{"ID", "TIME", "SHORT URL", "DESTINATION", "REASON"}, func(r abuse.Report) []string {
		return []string{r.ID, when(r.Time), r.ShortURL, strings.Join(r.Destinations(), " "), r.Reason}
	}}
	return showPages(ctx, console, &c.Paged, call{path: "/reports"}, reports,
		func(p abuse.ReportPage) ([]abuse.Report, string) { return p.Reports, p.Next })
}

type reportBan struct {
	ID     string      `arg:"" help:"The report's id, from duan report list."`
	By     abuse.Reach `enum:"code,url,host,user" default:"code" help:"What to ban: code, url, host or user."`
	Target string      `placeholder:"URL" help:"With --by url or host: which of the link's destinations, or which host. With --by user: its maker, or who changed a destination. Needed if they differ."`
	Remote
}

func (c *reportBan) Run(ctx context.Context, console Console) error {
	body := api.ReportBan{By: c.By, Target: c.Target}
	ban, err := ask[abuse.Ban](ctx, &c.Remote, call{method: "POST", path: "/reports/" + url.PathEscape(c.ID) + "/ban", body: body})
	if err != nil {
		return err
	}
	return banTable.show(console, &c.Remote, ban)
}

type reportRemove struct {
	ID string `arg:"" help:"The report's id, from duan report list."`
	Remote
}

func (c *reportRemove) Run(ctx context.Context) error { return c.remove(ctx, "/reports", c.ID) }

type auditCommand struct{ Paged }

func (c *auditCommand) Run(ctx context.Context, console Console) error {
	entries := table[audit.Entry]{[]string{"TIME", "USER", "ACTION", "TARGET", "DETAIL"}, func(e audit.Entry) []string {
		return []string{when(e.Time), e.User, e.Action, e.Target, e.Detail}
	}}
	return showPages(ctx, console, &c.Paged, call{path: "/audit"}, entries,
		func(p audit.Page) ([]audit.Entry, string) { return p.Entries, p.Next })
}
