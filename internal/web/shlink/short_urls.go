package shlink

import (
	"context"

	"duan/internal/link"
	"duan/internal/link/shlinkrules"
	"duan/internal/service/query"
)

// text is null when it is empty.
type text = shlinkrules.Text

type shortURL struct {
	ShortCode        string   `json:"shortCode"`
	ShortURL         string   `json:"shortUrl"`
	LongURL          string   `json:"longUrl"`
	Domain           text     `json:"domain"`
	DateCreated      text     `json:"dateCreated"`
	VisitsSummary    summary  `json:"visitsSummary"`
	Meta             meta     `json:"meta"`
	Tags             []string `json:"tags"`
	Title            text     `json:"title"`
	Crawlable        bool     `json:"crawlable"`
	ForwardQuery     bool     `json:"forwardQuery"`
	HasRedirectRules bool     `json:"hasRedirectRules"`
	// These two are duan's own. Without them, a link that turns visitors away would look open.
	Status      link.Status `json:"status"`
	HasPassword bool        `json:"hasPassword"`
}

type meta struct {
	ValidSince text   `json:"validSince"`
	ValidUntil text   `json:"validUntil"`
	MaxVisits  *int64 `json:"maxVisits"`
}

type summary struct {
	Total   int64 `json:"total"`
	NonBots int64 `json:"nonBots"`
	Bots    int64 `json:"bots"`
}

func summaryOf(visits query.Visits) summary {
	people := visits.Clicks + visits.ImportedClicks
	return summary{Total: people + visits.Bots, NonBots: people, Bots: visits.Bots}
}

func (a *API) show(v link.View) shortURL {
	shown := shortURL{
		ShortCode:        v.Code,
		ShortURL:         v.ShortURL,
		LongURL:          v.LongURL,
		Domain:           text(v.Domain),
		DateCreated:      shlinkrules.Time(v.CreatedAt),
		VisitsSummary:    summaryOf(query.Visits{Clicks: v.Clicks, Bots: v.Bots, ImportedClicks: v.ImportedClicks}),
		Meta:             meta{ValidSince: shlinkrules.Time(v.StartsAt), ValidUntil: shlinkrules.Time(v.ExpiresAt)},
		Tags:             v.Tags,
		Title:            text(v.Title),
		Crawlable:        a.crawlable,
		ForwardQuery:     v.ForwardQuery,
		HasRedirectRules: len(v.Rules) > 0,
		Status:           v.Status,
		HasPassword:      v.HasPassword,
	}
	if v.MaxVisits > 0 {
		shown.Meta.MaxVisits = &v.MaxVisits
	}
	return shown
}

// findLink returns the link that a call's path and query name. Shlink knows no deleted links.
func (a *API) findLink(ctx context.Context, c *call) (link.View, error) {
	c.subject.ShortCode = c.name
	c.subject.Domain = c.query.text("domain")
	domain, err := a.domain(c.subject.Domain)
	if err != nil {
		return link.View{}, err
	}
	view, err := a.services.Links.Get(ctx, c.actor, link.Ref{Domain: domain, Code: c.name})
	if err == nil && view.Status == link.StatusDeleted {
		return link.View{}, errNoSuchShortURL.New(c.name)
	}
	return view, err
}

func (a *API) getShortURL(ctx context.Context, c *call) error {
	view, err := a.findLink(ctx, c)
	if err != nil {
		return err
	}
	return answer(c, a.show(view))
}

func (a *API) deleteShortURL(ctx context.Context, c *call) error {
	view, err := a.findLink(ctx, c)
	if err != nil {
		return err
	}
	return c.done(a.services.Links.Delete(ctx, c.actor, view.Ref()))
}
