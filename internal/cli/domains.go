package cli

import (
	"context"

	"duan/internal/service/domains"
	"duan/internal/web/api"
)

type domainCommands struct {
	Add    domainAdd    `cmd:"" help:"Add a short domain."`
	List   domainList   `cmd:"" help:"List the further domains."`
	Remove domainRemove `cmd:"" help:"Remove a domain that has no links."`
}

var domainTable = table[domains.Domain]{[]string{"HOST", "CREATED"}, func(d domains.Domain) []string {
	return []string{d.Host, when(d.CreatedAt)}
}}

type domainAdd struct {
	Host string `arg:""`
	Remote
}

func (c *domainAdd) Run(ctx context.Context, console Console) error {
	domain, err := ask[domains.Domain](ctx, &c.Remote, call{method: "POST", path: "/domains", body: domains.NewDomain{Host: c.Host}})
	if err != nil {
		return err
	}
	return domainTable.show(console, &c.Remote, domain)
}

type domainList struct{ Remote }

func (c *domainList) Run(ctx context.Context, console Console) error {
	list, err := ask[api.DomainList](ctx, &c.Remote, call{method: "GET", path: "/domains"})
	if err != nil {
		return err
	}
	return domainTable.show(console, &c.Remote, list.Domains...)
}

type domainRemove struct {
	Host string `arg:""`
	Remote
}

func (c *domainRemove) Run(ctx context.Context) error { return c.remove(ctx, "/domains", c.Host) }
