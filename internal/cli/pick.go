package cli

import (
	"context"
	"strconv"

	"duan/internal/link"
	"duan/internal/service/batch"
)

// Picked is the argument and flags of a command that acts on one link, or on all
// that match filters. The filters in Described come with it.
type Picked struct {
	Code   string `arg:"" optional:"" help:"A code, or a whole short URL. Leave it out to use filters."`
	Domain string `placeholder:"HOST" help:"The link's domain, if it is not the default."`
	DryRun bool   `help:"Count the links, and change nothing."`
	Resume string `placeholder:"CURSOR" help:"Go on from where a run that broke off says."`

	Search   []string `group:"Filters" sep:"none" short:"q" placeholder:"WORDS" help:"Only links that hold these words."`
	Campaign []string `group:"Filters" sep:"none" placeholder:"NAME" help:"Only links in this campaign."`
	Channel  []string `group:"Filters" sep:"none" help:"Only links in this channel."`
	Status   []string `group:"Filters" sep:"none" help:"Only links that are active, scheduled, disabled, banned, expired, used-up or deleted."`
	Clicked  *bool    `group:"Filters" negatable:"" help:"Only links that a person has clicked, or that nobody has."`
	Owner    []string `group:"Filters" sep:"none" placeholder:"USER" help:"This user's links, and not your own."`
	Team     []string `group:"Filters" sep:"none" placeholder:"NAME" help:"This team's links, and not your own."`
	Remote
}

// Described is the filters whose flags `duan edit` also has for changing one link.
type Described struct {
	Tag        []string `group:"Filters" sep:"none" help:"Only links with this tag. Repeat it for links that have all of several."`
	LongURL    []string `group:"Filters" sep:"none" name:"long-url" aliases:"url" placeholder:"URL" help:"Only links to this destination."`
	ExternalID []string `group:"Filters" sep:"none" name:"external-id" placeholder:"ID" help:"Only links with this id of yours."`
}

// selection returns the links that the flags name. A code is not yet looked up.
func (p *Picked) selection(d Described) (batch.Selection, error) {
	where := batch.Where{
		Search: p.Search, Campaign: p.Campaign, Channel: p.Channel, Status: p.Status, Owner: p.Owner, Team: p.Team,
		Tag: d.Tag, LongURL: d.LongURL, ExternalID: d.ExternalID,
	}
	if p.Clicked != nil {
		where.Clicked = batch.Values{strconv.FormatBool(*p.Clicked)}
	}
	filtered := len(where.Query()) > 0
	switch {
	case p.Code == "" && !filtered:
		return batch.Selection{}, usagef("name a link by its code, or many by a filter such as --campaign")
	case p.Code != "" && filtered:
		return batch.Selection{}, usagef("give either a code or filters, not both")
	case p.Code == "" && p.Domain != "":
		return batch.Selection{}, usagef("--domain goes with a code, and is no filter")
	}
	return batch.Selection{Where: where, Code: p.Code, Domain: p.Domain, DryRun: p.DryRun, Cursor: p.Resume}, nil
}

// edit makes the changes. For one link it shows the link, and for many the counts.
func (p *Picked) edit(ctx context.Context, console Console, d Described, set batch.Changes) error {
	selection, err := p.selection(d)
	if err != nil {
		return err
	}
	relative := set.AddTags != nil || set.RemoveTags != nil || set.ReplacePrefix != nil
	if p.Code != "" && !p.DryRun && !relative {
		target := Target{Code: p.Code, Domain: p.Domain, Remote: p.Remote}
		return target.edit(ctx, console, set.Edit)
	}
	return p.run(ctx, console, "changed", selection, func(page batch.Selection) call {
		return call{method: "POST", path: "/links/edit", body: batch.ManyEdit{Selection: page, Set: set}}
	})
}

func (p *Picked) setDisabled(ctx context.Context, console Console, d Described, disabled bool) error {
	return p.edit(ctx, console, d, batch.Changes{Edit: link.Edit{Disabled: &disabled}})
}

type disableCommand struct {
	Picked
	Described
}

func (c *disableCommand) Run(ctx context.Context, console Console) error {
	return c.setDisabled(ctx, console, c.Described, true)
}

type enableCommand struct {
	Picked
	Described
}

func (c *enableCommand) Run(ctx context.Context, console Console) error {
	return c.setDisabled(ctx, console, c.Described, false)
}

type eraseCommand struct {
	AllOwners bool `help:"Erase the matching links of every user and team."`
	Picked
	Described
}

func (c *eraseCommand) Run(ctx context.Context, console Console) error {
	if c.AllOwners {
		if c.Owner != nil || c.Team != nil {
			return usagef("give either --all-owners, or --owner or --team")
		}
		c.Owner = []string{link.AllOwners}
	}
	selection, err := c.selection(c.Described)
	if err != nil {
		return err
	}
	return c.run(ctx, console, "erased", selection, func(page batch.Selection) call {
		return call{method: "POST", path: "/links/erase", body: page}
	})
}
