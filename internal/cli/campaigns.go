package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strconv"

	"duan/internal/service/campaigns"
)

type campaignCommands struct {
	List campaignList `cmd:"" help:"List campaigns, with their click-through rates."`
	Show campaignShow `cmd:"" help:"Show how each channel of a campaign has done."`
}

func figureCells(f campaigns.Figures) []string {
	return []string{
		strconv.FormatInt(f.Links, 10), strconv.FormatInt(f.ClickedLinks, 10), f.Rate(), strconv.FormatInt(f.Clicks, 10),
	}
}

var campaignTable = table[campaigns.Campaign]{
	header: []string{"CAMPAIGN", "OWNER", "LINKS", "CLICKED", "RATE", "CLICKS"},
	row: func(c campaigns.Campaign) []string {
		return append([]string{c.Name, c.Owner}, figureCells(c.Figures)...)
	},
}

type campaignList struct {
	Owner string `placeholder:"USER" help:"Only this user's campaigns."`
	Team  string `placeholder:"NAME" help:"This team's campaigns, and not your own."`
	Paged
}

func (c *campaignList) Run(ctx context.Context, console Console) error {
	at := call{path: "/campaigns", query: url.Values{"owner": {c.Owner}, "team": {c.Team}}}
	return showPages(ctx, console, &c.Paged, at, campaignTable,
		func(p campaigns.Page) ([]campaigns.Campaign, string) { return p.Campaigns, p.Next })
}

type campaignShow struct {
	Name  string `arg:""`
	Owner string `placeholder:"USER" help:"Whose campaign it is, if several users have one of that name."`
	Team  string `placeholder:"NAME" help:"The team whose campaign it is."`
	Remote
}

func (c *campaignShow) Run(ctx context.Context, console Console) error {
	if c.Name == "" {
		return usagef("give the campaign's name; `duan campaign list` shows them")
	}
	at := call{method: "GET", path: "/campaigns/" + url.PathEscape(c.Name), query: url.Values{"owner": {c.Owner}, "team": {c.Team}}}
	campaign, err := ask[campaigns.Campaign](ctx, &c.Remote, at)
	if err != nil {
		return err
	}
	if err := campaignTable.show(console, &c.Remote, campaign); err != nil || c.JSON {
		return err
	}
	fmt.Fprintln(console.Out)
	header := []string{"CHANNEL", "LINKS", "CLICKED", "RATE", "CLICKS"}
	return printTable(console, header, campaign.Channels, func(c campaigns.Channel) []string {
		return append([]string{cmp.Or(c.Name, "(none)")}, figureCells(c.Figures)...)
	})
}
