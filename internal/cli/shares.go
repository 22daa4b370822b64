package cli

import (
	"context"
	"fmt"
	"net/url"
	"time"

	"duan/internal/link"
	"duan/internal/service/campaigns"
)

type shareCommands struct {
	Add    shareAdd    `cmd:"" help:"Print the address of a new public page of a link's or a campaign's sums."`
	List   shareList   `cmd:"" help:"List the public pages."`
	Remove shareRemove `cmd:"" help:"End a public page."`
}

var shareTable = table[campaigns.Share]{[]string{"ID", "CODE", "CAMPAIGN", "OWNER", "EXPIRES", "URL"}, func(s campaigns.Share) []string {
	return []string{s.ID, s.Code, s.Campaign, s.Owner, when(s.ExpiresAt), s.URL}
}}

type shareAdd struct {
	Code      string `arg:"" optional:"" help:"A code, or a whole short URL."`
	Domain    string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	Campaign  string `placeholder:"NAME" help:"A campaign, in place of a code."`
	Owner     string `placeholder:"USER" help:"Whose campaign it is, if several users have one of that name."`
	Team      string `placeholder:"NAME" help:"The team whose campaign it is."`
	ExpiresAt string `aliases:"expires" placeholder:"WHEN" help:"When the page stops: a length such as 7d, a date, or a time."`
	Revenue   bool   `help:"Also show conversions and revenue."`
	Remote
}

func (c *shareAdd) Run(ctx context.Context, console Console) error {
	if (c.Code == "") == (c.Campaign == "") {
		return usagef("give a code or --campaign")
	}
	expiresAt, err := link.ParseExpiry(c.ExpiresAt, time.Now())
	if err != nil {
		return usageError{err}
	}
	client, err := c.connect()
	if err != nil {
		return err
	}
	ref := link.Ref{Domain: c.Domain, Code: c.Code}
	if c.Code != "" {
		if ref, err = client.resolve(ctx, ref); err != nil {
			return err
		}
	}
	request := campaigns.ShareRequest{
		Target:    campaigns.Target{Code: ref.Code, Domain: ref.Domain, Campaign: c.Campaign},
		Owner:     c.Owner,
		Team:      c.Team,
		ExpiresAt: expiresAt,
		Revenue:   c.Revenue,
	}
	share, err := fetch[campaigns.Share](ctx, client, call{method: "POST", path: "/shares", body: request})
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(share)
	}
	_, err = fmt.Fprintln(console.Out, printable(share.URL))
	return err
}

type shareList struct {
	Team string `placeholder:"NAME" help:"This team's pages, and not your own."`
	Paged
}

func (c *shareList) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/shares", query: url.Values{"team": {c.Team}}}, shareTable,
		func(l campaigns.ShareList) ([]campaigns.Share, string) { return l.Shares, l.Next })
}

type shareRemove struct {
	ID string `arg:""`
	Remote
}

func (c *shareRemove) Run(ctx context.Context) error { return c.remove(ctx, "/shares", c.ID) }
