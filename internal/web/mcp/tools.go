package mcp

import (
	"cmp"
	"context"
	"net/url"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"duan/internal/link"
	"duan/internal/service/accounts"
	"duan/internal/service/campaigns"
	"duan/internal/service/stats"
)

// pageSize suits an assistant's context.
const pageSize = 20

func (s *Services) addTools(server *sdk.Server) {
	tool := func(name, description string, onlyReads bool) *sdk.Tool {
		hints := &sdk.ToolAnnotations{ReadOnlyHint: onlyReads, DestructiveHint: new(false), OpenWorldHint: new(false)}
		return &sdk.Tool{Name: name, Description: description, Annotations: hints}
	}
	addTool(s, server, tool("shorten", "Make a short link. The same request gives the same link again.", false), s.shorten)
	addTool(s, server, tool("find_links", "List links with their clicks, newest first. A page can be empty and still have a next.", true), s.findLinks)
	addTool(s, server, tool("read_statistics", "Clicks and revenue over time, and by source, country and device: of one link, or of all that match.", true), s.readStatistics)
	addTool(s, server, tool("list_campaigns", "List campaigns with their results, newest first.", true), s.listCampaigns)
	addTool(s, server, tool("read_campaign", "A campaign's links, clicked links, conversions and revenue, in all and by channel.", true), s.readCampaign)
}

// whose is link.Whose, for a tool's input.
type whose struct {
	Owner string `json:"owner,omitempty" jsonschema:"A user's name. Only an admin can name others."`
	Team  string `json:"team,omitempty" jsonschema:"One of the user's teams."`
}

type group struct {
	Campaign string `json:"campaign,omitempty"`
	Channel  string `json:"channel,omitempty"`
	Tag      string `json:"tag,omitempty"`
	whose
}

func (g group) filter() link.Filter {
	return link.Filter{Campaign: g.Campaign, Channel: g.Channel, Tag: g.Tag, Whose: link.Whose(g.whose)}
}

type shortenInput struct {
	LongURL  string   `json:"longURL" jsonschema:"The destination."`
	Alias    string   `json:"alias,omitempty" jsonschema:"An ending of one's own, in place of a generated code."`
	Domain   string   `json:"domain,omitempty" jsonschema:"A short domain other than the default."`
	Title    string   `json:"title,omitempty"`
	Tags     []string `json:"tags,omitempty"`
	Campaign string   `json:"campaign,omitempty"`
	Channel  string   `json:"channel,omitempty" jsonschema:"How it is sent, such as sms."`
	Team     string   `json:"team,omitempty" jsonschema:"The team that is to have the link."`
}

func (s *Services) shorten(ctx context.Context, actor accounts.Actor, in shortenInput) (link.View, error) {
	made, err := s.Links.CreateOne(ctx, actor, link.Request{
		LongURL: in.LongURL, Alias: in.Alias, Domain: in.Domain, Campaign: in.Campaign, Channel: in.Channel, Team: in.Team,
		Settings: link.Settings{Title: in.Title, Tags: in.Tags},
	})
	return made.Link, err
}

type findInput struct {
	Search     string `json:"q,omitempty" jsonschema:"Words in the code, destination, title or tags."`
	ExternalID string `json:"externalID,omitempty" jsonschema:"A customer's id."`
	Cursor     string `json:"cursor,omitempty" jsonschema:"The next of the page before."`
	group
}

func (s *Services) findLinks(ctx context.Context, actor accounts.Actor, in findInput) (link.Page, error) {
	filter := in.filter()
	filter.Search, filter.ExternalID = in.Search, in.ExternalID
	return s.Query.List(ctx, actor, filter, in.Cursor, pageSize)
}

type statisticsInput struct {
	Code    string `json:"code,omitempty" jsonschema:"One link. Without it, all links that match the other fields."`
	Domain  string `json:"domain,omitempty" jsonschema:"The code's domain, if it is not the default."`
	From    string `json:"from,omitempty" jsonschema:"A date, or a length such as 7d or 24h. By default, from the first click."`
	To      string `json:"to,omitempty" jsonschema:"The last day. By default, today."`
	Zone    string `json:"tz,omitempty" jsonschema:"An IANA time zone. By default, the server's."`
	Country string `json:"country,omitempty" jsonschema:"Only clicks from there, such as CN."`
	Source  string `json:"source,omitempty" jsonschema:"Only clicks from that site or utm_source."`
	group
}

func (s *Services) readStatistics(ctx context.Context, actor accounts.Actor, in statisticsInput) (stats.Report, error) {
	if in.Code != "" && in.group != (group{}) || in.Code == "" && in.Domain != "" {
		return stats.Report{}, errLinkOrGroup.New()
	}
	only, err := stats.ReadFilter(url.Values{"country": {in.Country}, "source": {in.Source}})
	if err != nil {
		return stats.Report{}, err
	}
	period := stats.Period{From: in.From, To: in.To, Zone: cmp.Or(in.Zone, s.Zone.Location().String()), Only: only, Fit: true}
	if in.Code != "" {
		return s.Stats.OfLink(ctx, actor, link.Ref{Domain: in.Domain, Code: in.Code}, period)
	}
	return s.Stats.OfGroup(ctx, actor, in.filter(), period)
}

type campaignsInput struct {
	Search string `json:"q,omitempty" jsonschema:"Words in the name."`
	Cursor string `json:"cursor,omitempty" jsonschema:"The next of the page before."`
	whose
}

func (s *Services) listCampaigns(ctx context.Context, actor accounts.Actor, in campaignsInput) (campaigns.Page, error) {
	return s.Campaigns.List(ctx, actor, campaigns.Query{
		Whose: link.Whose(in.whose), Search: in.Search, Order: campaigns.ByCreated, Cursor: in.Cursor, Limit: pageSize,
	})
}

type campaignInput struct {
	Name string `json:"name"`
	whose
}

func (s *Services) readCampaign(ctx context.Context, actor accounts.Actor, in campaignInput) (campaigns.Campaign, error) {
	return s.Campaigns.Get(ctx, actor, link.Whose(in.whose), in.Name)
}
