package cli

import (
	"context"
	"fmt"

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
	printRoutes(console.Err, view)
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

type deleteCommand struct{ Target }

func (c *deleteCommand) Run(ctx context.Context) error {
	client, at, err := c.locate(ctx)
	if err != nil {
		return err
	}
	at.method = "DELETE"
	return client.do(ctx, at)
}
