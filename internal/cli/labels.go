package cli

import (
	"context"
	"net/url"

	"duan/internal/service/labels"
	"duan/internal/web/api"
)

// labelsCommand is what `duan tags` and `duan channels` have in common.
type labelsCommand struct {
	Prefix string `arg:"" optional:"" help:"How the names start, in any case."`
	Team   string `placeholder:"NAME" help:"Those of this team's links."`
	Paged
}

var labelTable = table[labels.Label]{[]string{"NAME"}, func(l labels.Label) []string { return []string{l.Name} }}

func (c *labelsCommand) call(path string) call {
	return call{path: path, query: url.Values{"q": {c.Prefix}, "team": {c.Team}}}
}

type tagsCommand struct {
	Flags labelsCommand `embed:""`
}

func (c *tagsCommand) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Flags.Paged, c.Flags.call("/tags"), labelTable,
		func(p api.TagList) ([]labels.Label, string) { return p.Tags, p.Next })
}

type channelsCommand struct {
	Flags labelsCommand `embed:""`
}

func (c *channelsCommand) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Flags.Paged, c.Flags.call("/channels"), labelTable,
		func(p api.ChannelList) ([]labels.Label, string) { return p.Channels, p.Next })
}
