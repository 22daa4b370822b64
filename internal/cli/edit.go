package cli

import (
	"context"
	"reflect"

	"github.com/alecthomas/kong"

	"duan/internal/link"
	"duan/internal/service/batch"
)

type editCommand struct {
	Picked
	// These three change a link that is named by its code, and are otherwise filters.
	Tag        []string `sep:"none" help:"With a code, the same as --tags. Without, only links with this tag."`
	LongURL    []string `sep:"none" name:"long-url" aliases:"url" placeholder:"URL" help:"With a code, the same as --set-long-url. Without, only links to this destination."`
	ExternalID []string `sep:"none" name:"external-id" placeholder:"ID" help:"With a code, the same as --set-external-id. Without, only links with this id of yours."`

	SetLongURL    *string     `name:"set-long-url" placeholder:"URL" help:"A new destination. It needs an editable link, or --mutable-links."`
	ReplacePrefix *string     `and:"prefix" placeholder:"FROM" help:"The start of destinations, to be replaced. It needs a link that is editable or in a campaign, or --mutable-links."`
	With          *string     `and:"prefix" placeholder:"TO" help:"What --replace-prefix puts in its place."`
	AddTags       []string    `placeholder:"TAG" help:"Tags to add, separated by commas."`
	RemoveTags    []string    `placeholder:"TAG" help:"Tags to remove, separated by commas."`
	Changes       changeFlags `embed:""`
	Password      *string     `help:"What visitors must type first; empty to remove it."`
}

func (c *editCommand) Run(ctx context.Context, console Console) error {
	edit, err := c.Changes.edit()
	if err != nil {
		return usageError{err}
	}
	edit.LongURL = c.SetLongURL
	edit.Password = given(c.Password)
	filters := Described{Tag: c.Tag, LongURL: c.LongURL, ExternalID: c.ExternalID}
	if c.Code != "" {
		filters.setIn(&edit)
		filters = Described{}
	}
	set := batch.Changes{Edit: edit, AddTags: c.AddTags, RemoveTags: c.RemoveTags}
	if c.ReplacePrefix != nil {
		set.ReplacePrefix = &batch.Prefix{From: *c.ReplacePrefix, To: *c.With}
	}
	switch {
	case !reflect.ValueOf(set).IsZero():
		return c.edit(ctx, console, filters, set)
	case !reflect.ValueOf(filters).IsZero():
		return usagef("nothing to change; without a code, --tag, --long-url and --external-id are filters, " +
			"and --tags, --set-long-url and --set-external-id make the change")
	}
	return usagef("nothing to change; `duan edit --help` lists what can be")
}

// setIn reads the flags as changes. Of a flag that takes one value, the last counts.
func (d Described) setIn(edit *link.Edit) {
	for _, list := range d.Tag {
		edit.Tags = link.Some(append(edit.Tags.Value, kong.SplitEscaped(list, ',')...))
	}
	for _, longURL := range d.LongURL {
		edit.LongURL = &longURL
	}
	for _, id := range d.ExternalID {
		edit.ExternalID = link.Some(id)
	}
}
