package cli

import (
	"context"
	"net/url"

	"duan/internal/link"
	"duan/internal/service/certificates"
	"duan/internal/service/domains"
	"duan/internal/web/api"
)

type domainCommands struct {
	Add    domainAdd    `cmd:"" help:"Add a short domain."`
	Edit   domainEdit   `cmd:"" help:"Change a domain's team, and where its root and unknown codes lead."`
	List   domainList   `cmd:"" help:"List the further domains."`
	Remove domainRemove `cmd:"" help:"Remove a domain that has no links."`

	Certificates domainCertificates `cmd:"" help:"Show each domain's automatic certificate, or why it has none."`
}

var domainTable = table[domains.Domain]{
	header: []string{"HOST", "CREATED", "HOME", "NOT FOUND", "TEAM"},
	row: func(d domains.Domain) []string {
		return []string{d.Host, when(d.CreatedAt), d.HomeURL, d.NotFoundURL, d.Team}
	},
}

type domainAdd struct {
	Host        string `arg:""`
	HomeURL     string `name:"home-url" placeholder:"URL" help:"Where / leads. By default, as on the default domain."`
	NotFoundURL string `name:"not-found-url" placeholder:"URL" help:"Where unknown codes lead. By default, as on the default domain."`
	Team        string `placeholder:"NAME" help:"The one team that may make links on it. By default, everyone may."`
	Remote
}

func (c *domainAdd) Run(ctx context.Context, console Console) error {
	request := domains.NewDomain{Host: c.Host, Team: c.Team, Landing: link.Landing{HomeURL: c.HomeURL, NotFoundURL: c.NotFoundURL}}
	domain, err := ask[domains.Domain](ctx, &c.Remote, call{method: "POST", path: "/domains", body: request})
	if err != nil {
		return err
	}
	return domainTable.show(console, &c.Remote, domain)
}

type domainEdit struct {
	Host        string  `arg:""`
	HomeURL     *string `name:"home-url" placeholder:"URL" help:"Where / leads. An empty value removes it."`
	NotFoundURL *string `name:"not-found-url" placeholder:"URL" help:"Where unknown codes lead. An empty value removes it."`
	Team        *string `placeholder:"NAME" help:"The one team that may make links on it. An empty value opens it to all."`
	Remote
}

func (c *domainEdit) Run(ctx context.Context, console Console) error {
	if c.HomeURL == nil && c.NotFoundURL == nil && c.Team == nil {
		return usagef("give --home-url, --not-found-url or --team")
	}
	edit := domains.DomainEdit{HomeURL: given(c.HomeURL), NotFoundURL: given(c.NotFoundURL), Team: given(c.Team)}
	patch := call{method: "PATCH", path: "/domains/" + url.PathEscape(c.Host), body: edit}
	domain, err := ask[domains.Domain](ctx, &c.Remote, patch)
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

var certificateTable = table[certificates.Status]{
	header: []string{"HOST", "STATE", "EXPIRES", "ISSUER", "NEXT TRY", "ERROR"},
	row: func(s certificates.Status) []string {
		return []string{s.Host, string(s.State), whenIfEver(s.ExpiresAt), s.Issuer, whenIfEver(s.RetryAt), s.Error}
	},
}

type domainCertificates struct{ Paged }

func (c *domainCertificates) Run(ctx context.Context, console Console) error {
	return showPages(ctx, console, &c.Paged, call{path: "/certificates"}, certificateTable,
		func(p certificates.Page) ([]certificates.Status, string) { return p.Certificates, p.Next })
}
