package shlink

import (
	"context"

	"duan/internal/link"
	"duan/internal/service/domains"
)

// defaultDomain is Shlink's word for the domain that has no name in duan.
const defaultDomain = "DEFAULT"

type domainList struct {
	Domains struct {
		Data             []domain  `json:"data"`
		DefaultRedirects redirects `json:"defaultRedirects"`
	} `json:"domains"`
}

type domain struct {
	Domain    string    `json:"domain"`
	IsDefault bool      `json:"isDefault"`
	Redirects redirects `json:"redirects"`
}

type redirects struct {
	BaseURL         text `json:"baseUrlRedirect"`
	InvalidShortURL text `json:"invalidShortUrlRedirect"`
	// Regular404 is always null: a path that could be no code gets a 404 page.
	Regular404 text `json:"regular404Redirect"`
}

type redirectsEdit struct {
	Domain          string                `json:"domain"`
	BaseURL         link.Optional[string] `json:"baseUrlRedirect"`
	InvalidShortURL link.Optional[string] `json:"invalidShortUrlRedirect"`
	Regular404      string                `json:"regular404Redirect"`
}

func redirectsOf(landing link.Landing) redirects {
	return redirects{BaseURL: text(landing.HomeURL), InvalidShortURL: text(landing.NotFoundURL)}
}

// domainName returns a domain's name as duan's services take it.
func domainName(name string) string {
	if name == defaultDomain {
		return ""
	}
	return name
}

// domain returns the domain that a client named, which is empty for the default one.
func (a *API) domain(name string) (string, error) {
	domain, err := a.services.Site.Domain(domainName(name))
	if err != nil {
		return "", errNotOurDomain.New(name)
	}
	return domain, nil
}

// domainFilter returns nil if a list is to cover all domains.
func (a *API) domainFilter(q *parameters) *string {
	if q.text("domain") == "" {
		return nil
	}
	domain, err := a.domain(q.text("domain"))
	q.fail(err)
	return &domain
}

func (a *API) listDomains(_ context.Context, c *call) error {
	further, err := a.services.Domains.Usable(c.actor)
	if err != nil {
		return err
	}
	usual := redirectsOf(a.services.Landing)
	all := []domain{{Domain: a.services.Site.HostOf(""), IsDefault: true, Redirects: usual}}
	for _, host := range further {
		all = append(all, domain{Domain: host, Redirects: redirectsOf(a.services.Domains.Landing(host))})
	}
	var found domainList
	found.Domains.Data = all
	found.Domains.DefaultRedirects = usual
	return answer(c, found)
}

func (a *API) editRedirects(ctx context.Context, c *call) error {
	body, err := readBody[redirectsEdit](c)
	if err != nil {
		return err
	}
	c.subject.Domain = body.Domain
	host, err := a.domain(body.Domain)
	switch {
	case err != nil:
		return err
	case host == "":
		return errDefaultLanding.New().In("domain")
	case body.Regular404 != "" && body.Regular404 != body.InvalidShortURL.Value:
		return errRegular404.New().In("regular404Redirect")
	}
	edit := domains.DomainEdit{HomeURL: body.BaseURL, NotFoundURL: body.InvalidShortURL}
	edited, err := a.services.Domains.EditDomain(ctx, c.actor, host, edit)
	if err != nil {
		return err
	}
	return answer(c, redirectsOf(edited.Landing))
}
