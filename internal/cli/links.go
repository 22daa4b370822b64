package cli

import (
	"context"
	"fmt"
	"reflect"

	"duan/internal/link"
)

type expandCommand struct{ Target }

func (c *expandCommand) Run(ctx context.Context, console Console) error {
	view, err := c.send(ctx, "GET", nil)
	if err != nil {
		return err
	}
	if c.JSON {
		return console.printJSON(view)
	}
	if view.Status == link.StatusDeleted {
		return fmt.Errorf("%s is deleted", printable(view.ShortURL))
	} else if view.Status != link.StatusActive {
		fmt.Fprintf(console.Err, "This link is %s.\n", view.Status)
	}
	_, err = fmt.Fprintln(console.Out, printable(view.LongURL))
	return err
}

func (t *Target) send(ctx context.Context, method string, edit *link.Edit) (link.View, error) {
	c, at, err := t.locate(ctx)
	if err != nil {
		return link.View{}, err
	}
	if at.method = method; edit != nil {
		at.body = edit
	}
	return fetch[link.View](ctx, c, at)
}

func (t *Target) edit(ctx context.Context, console Console, edit link.Edit) error {
	view, err := t.send(ctx, "PATCH", &edit)
	if err != nil {
		return err
	}
	return linkTable.show(console, &t.Remote, view)
}

type editCommand struct {
	Target
	LongURL  *string     `name:"long-url" aliases:"url" placeholder:"URL" help:"A new destination. The server needs --mutable-links."`
	Changes  changeFlags `embed:""`
	Password *string     `help:"What visitors must type first; empty to remove it."`
}

func (c *editCommand) Run(ctx context.Context, console Console) error {
	edit, err := c.Changes.edit()
	if err != nil {
		return usageError{err}
	}
	edit.LongURL = c.LongURL
	edit.Password = given(c.Password)
	if reflect.ValueOf(edit).IsZero() {
		return usagef("nothing to change; `duan edit --help` lists what can be")
	}
	return c.edit(ctx, console, edit)
}

type disableCommand struct{ Target }

func (c *disableCommand) Run(ctx context.Context, console Console) error {
	return c.edit(ctx, console, link.Edit{Disabled: new(true)})
}

type enableCommand struct{ Target }

func (c *enableCommand) Run(ctx context.Context, console Console) error {
	return c.edit(ctx, console, link.Edit{Disabled: new(false)})
}

type deleteCommand struct{ Target }

func (c *deleteCommand) Run(ctx context.Context) error {
	client, at, err := c.locate(ctx)
	if err != nil {
		return err
	}
	at.method = "DELETE"
	return client.do(ctx, at)
}
