package api

import (
	"context"

	"duan/internal/service/accounts"
	"duan/internal/service/labels"
)

// TagList is a page of tags.
type TagList struct {
	Tags []labels.Label `json:"tags" nullable:"false"`
	Next string         `json:"next,omitempty"`
}

// ChannelList is a page of channels.
type ChannelList struct {
	Channels []labels.Label `json:"channels" nullable:"false"`
	Next     string         `json:"next,omitempty"`
}

type labelsInput struct {
	Prefix string `query:"q" doc:"How the names start, in any case."`
	Team   string `query:"team" doc:"One of your teams, whose links have them."`
	Paging
}

func (in *labelsInput) query(kind labels.Kind) labels.Query {
	return labels.Query{Kind: kind, Prefix: in.Prefix, Team: in.Team, Cursor: in.Cursor, Limit: in.Limit}
}

func (a *API) labelRoutes() {
	route(a, operation("Links", "listTags", "GET", "/tags", "List the tags that links have"),
		func(ctx context.Context, actor accounts.Actor, in *labelsInput) (*body[TagList], error) {
			page, err := a.Labels.List(ctx, actor, in.query(labels.Tag))
			return answer(TagList{Tags: page.Labels, Next: page.Next}, err)
		})
	route(a, operation("Links", "listChannels", "GET", "/channels", "List the channels that links have"),
		func(ctx context.Context, actor accounts.Actor, in *labelsInput) (*body[ChannelList], error) {
			page, err := a.Labels.List(ctx, actor, in.query(labels.Channel))
			return answer(ChannelList{Channels: page.Labels, Next: page.Next}, err)
		})
}
