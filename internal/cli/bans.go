package cli

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"duan/internal/service/abuse"
)

type banCommands struct {
	Add    banAdd    `cmd:"" help:"Ban a host, a URL prefix, a code, a user, or a list of hosts."`
	List   banList   `cmd:"" help:"List the bans."`
	Remove banRemove `cmd:"" help:"Lift a ban, by its id or by what it names."`
}

// Banned is the flags that name what a ban applies to.
type Banned struct {
	Host   string `help:"A host, with its subdomains."`
	URL    string `name:"url" help:"The start of destinations."`
	Code   string `help:"A code, or a whole short URL."`
	Domain string `placeholder:"HOST" help:"The code's domain, if it is not the default."`
	User   string `help:"A user's name."`
}

func (b *Banned) query() url.Values {
	return url.Values{"host": {b.Host}, "url": {b.URL}, "code": {b.Code}, "domain": {b.Domain}, "user": {b.User}}
}

func countGiven(values ...string) int {
	return len(slices.DeleteFunc(values, func(v string) bool { return v == "" }))
}

var banTable = table[abuse.Ban]{[]string{"KIND", "BANNED", "CREATED", "ID", "NOTE"}, func(b abuse.Ban) []string {
	kind, value := b.Subject()
	return []string{kind, value, when(b.CreatedAt), b.ID, b.Note}
}}

type banAdd struct {
	Banned
	File string `placeholder:"FILE" help:"A list of hosts or URLs: one a line, or in hosts-file form."`
	Note string `help:"Why, for other admins."`
	Remote
}

func (c *banAdd) Run(ctx context.Context, console Console) error {
	if countGiven(c.Host, c.URL, c.Code, c.User, c.File) != 1 {
		return usagef("give exactly one of --host, --url, --code, --user and --file")
	}
	if c.File != "" {
		return c.addFile(ctx, console)
	}
	request := abuse.NewBan{Host: c.Host, URL: c.URL, Code: c.Code, Domain: c.Domain, User: c.User, Note: c.Note}
	ban, err := ask[abuse.Ban](ctx, &c.Remote, call{method: "POST", path: "/bans", body: request})
	if err != nil {
		return err
	}
	if ban.Warning != "" {
		fmt.Fprintln(console.Err, "Warning:", printable(ban.Warning))
	}
	return banTable.show(console, &c.Remote, ban)
}

type banList struct {
	Banned
	Paged
}

func (c *banList) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/bans", query: c.query()}, banTable,
		func(p abuse.BanPage) ([]abuse.Ban, string) { return p.Bans, p.Next })
}

type banRemove struct {
	ID string `arg:"" optional:"" help:"The ban's id, from duan ban list."`
	Banned
	Remote
}

func (c *banRemove) Run(ctx context.Context) error {
	if countGiven(c.ID, c.Host, c.URL, c.Code, c.User) != 1 {
		return usagef("give an id, or exactly one of --host, --url, --code and --user")
	}
	if c.ID == "" {
		page, err := ask[abuse.BanPage](ctx, &c.Remote, call{method: "GET", path: "/bans", query: c.query()})
		if err != nil {
			return err
		} else if len(page.Bans) == 0 {
			return errors.New("no ban names exactly that; `duan ban list` shows them")
		}
		c.ID = page.Bans[0].ID
	}
	return c.remove(ctx, "/bans", c.ID)
}
