package cli

import (
	"context"
	"net/url"
	"strconv"

	"duan/internal/link"
)

// Group is the flags that pick a group of links.
type Group struct {
	Tag      []string `sep:"none" help:"Only links with this tag. Repeat it for links that have all of several."`
	Channel  []string `sep:"none" help:"Only links in this channel."`
	LongURL  []string `sep:"none" name:"long-url" aliases:"url" placeholder:"URL" help:"Only links to this destination."`
	Campaign []string `sep:"none" placeholder:"NAME" help:"Only links in this campaign."`
	Owner    []string `sep:"none" placeholder:"USER" help:"Only this user's links."`
	Team     []string `sep:"none" placeholder:"NAME" help:"This team's links, and not your own."`
}

func (g *Group) given() bool { return g.query().Encode() != "" }

func (g *Group) query() url.Values {
	return url.Values{
		"tag": g.Tag, "channel": g.Channel, "longURL": g.LongURL, "campaign": g.Campaign, "owner": g.Owner, "team": g.Team,
	}
}

// Filter is the flags that narrow a list of links.
type Filter struct {
	Search []string `sep:"none" short:"q" placeholder:"WORDS" help:"Only links that hold these words."`
	Group
	Status     string   `enum:",active,scheduled,disabled,banned,expired,used-up,deleted" default:"" help:"Only links that are active, scheduled, disabled, banned, expired, used-up or deleted."`
	ExternalID []string `sep:"none" name:"external-id" placeholder:"ID" help:"Only links with this id of yours."`
	Clicked    *bool    `negatable:"" help:"Only links that a person has clicked, or that nobody has."`
}

func (f *Filter) query() url.Values {
	query := f.Group.query()
	query["q"] = f.Search
	query.Set("status", f.Status)
	query["externalID"] = f.ExternalID
	if f.Clicked != nil {
		query.Set("clicked", strconv.FormatBool(*f.Clicked))
	}
	return query
}

type listCommand struct {
	Filter
	Paged
}

func (c *listCommand) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/links", query: c.query()}, linkTable,
		func(p link.Page) ([]link.View, string) { return p.Links, p.Next })
}

var linkTable = table[link.View]{[]string{"SHORT URL", "CLICKS", "STATUS", "CREATED", "DESTINATION"}, func(v link.View) []string {
	return []string{v.ShortURL, strconv.FormatInt(v.Clicks, 10), string(v.Status), when(v.CreatedAt), v.LongURL}
}}
