package cli

import (
	"context"
	"fmt"
	"reflect"
	"time"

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
	LongURL   *string   `name:"long-url" aliases:"url" placeholder:"URL" help:"A new destination. The server needs --mutable-links."`
	Title     *string   `help:"A new title; empty to remove it."`
	Tags      *[]string `aliases:"tag" placeholder:"TAG" help:"New tags, in place of the old; empty to remove them."`
	Redirect  *int      `placeholder:"STATUS" help:"301, 302, 307 or 308."`
	ExpiresAt *string   `aliases:"expires" placeholder:"WHEN" help:"A length such as 7d, a date, a time, or never."`
	MaxVisits *int64    `placeholder:"N" help:"How many people get through; 0 for no limit."`
	VisitRate *string   `placeholder:"RATE" help:"The most visits, such as 100/s; or none."`
	Password  *string   `help:"What visitors must type first; empty to remove it."`
}

func (c *editCommand) Run(ctx context.Context, console Console) error {
	edit := link.Edit{
		LongURL: c.LongURL, Title: given(c.Title), Tags: given(c.Tags), Redirect: c.Redirect,
		MaxVisits: given(c.MaxVisits), VisitRate: given(c.VisitRate), Password: given(c.Password),
	}
	if c.ExpiresAt != nil {
		at, err := link.ParseExpiry(*c.ExpiresAt, time.Now())
		if err != nil {
			return usageError{err}
		}
		edit.ExpiresAt = link.Some(at)
	}
	if reflect.ValueOf(edit).IsZero() {
		return usagef("nothing to change; `duan edit --help` lists what can be")
	}
	return c.edit(ctx, console, edit)
}

func given[T any](flag *T) link.Optional[T] {
	if flag == nil {
		return link.Optional[T]{}
	}
	return link.Some(*flag)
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
