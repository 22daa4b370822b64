package shlink

import (
	"context"

	"golang.org/x/text/language"
	"golang.org/x/text/language/display"

	"duan/internal/link/shlinkrules"
	"duan/internal/node/visitor"
	"duan/internal/service/stats"
	"duan/internal/store/tally"
)

const (
	// maxVisits is how many of the latest visits a list has.
	maxVisits = 20_000
	// visitsMemory is what they take, as values and again as JSON.
	visitsMemory = maxVisits * (2 << 10)
)

type visitList struct {
	Visits list[visit] `json:"visits"`
}

type visit struct {
	Date         text   `json:"date"`
	Referer      string `json:"referer"`
	PotentialBot bool   `json:"potentialBot"`
	VisitedURL   string `json:"visitedUrl"`
	// Location is null unless the country is known.
	Location *location `json:"visitLocation"`
	// duan keeps neither of these.
	UserAgent   string `json:"userAgent"`
	RedirectURL text   `json:"redirectUrl"`
}

type location struct {
	CountryCode string `json:"countryCode"`
	CountryName string `json:"countryName"`
	IsEmpty     bool   `json:"isEmpty"`
	// duan knows nothing finer than the country, so these are empty, as Shlink gives them then.
	RegionName string  `json:"regionName"`
	CityName   string  `json:"cityName"`
	Latitude   float64 `json:"latitude"`
	Longitude  float64 `json:"longitude"`
	Timezone   string  `json:"timezone"`
}

func showVisit(click stats.Click) visit {
	shown := visit{Date: shlinkrules.Time(click.Time), PotentialBot: click.Bot, VisitedURL: click.ShortURL}
	if click.Values[tally.Source] != visitor.Direct {
		shown.Referer = click.Values[tally.Source]
	}
	if country, err := language.ParseRegion(click.Values[tally.Country]); err == nil {
		shown.Location = &location{CountryCode: click.Values[tally.Country], CountryName: display.English.Regions().Name(country)}
	}
	return shown
}

func (a *API) linkVisits(ctx context.Context, c *call) error {
	view, err := a.findLink(ctx, c)
	if err != nil {
		return err
	}
	return a.listVisits(ctx, c, stats.ClickSearch{Link: new(view.Ref())})
}

func (a *API) tagVisits(ctx context.Context, c *call) error {
	c.subject.Tag = c.name
	tag, err := a.services.Tags.Find(ctx, c.actor, c.name)
	if err != nil {
		return err
	}
	return a.listVisits(ctx, c, stats.ClickSearch{Tag: tag, Domain: a.domainFilter(c.query)})
}

func (a *API) domainVisits(ctx context.Context, c *call) error {
	c.subject.Domain = c.name
	domain, err := a.domain(c.name)
	if err != nil {
		return err
	}
	return a.listVisits(ctx, c, stats.ClickSearch{Domain: &domain})
}

func (a *API) allVisits(ctx context.Context, c *call) error {
	return a.listVisits(ctx, c, stats.ClickSearch{Domain: a.domainFilter(c.query)})
}

// listVisits completes a search from the call's parameters, and answers with a page of it.
func (a *API) listVisits(ctx context.Context, c *call, search stats.ClickSearch) error {
	search.From, search.To = c.query.period()
	search.NoBots = c.query.flag("excludeBots")
	search.Limit = maxVisits
	wanted := c.query.paging(allItems)
	if c.query.err != nil {
		return c.query.err
	}
	release, err := a.services.Memory.Reserve(ctx, c.actor.ID, visitsMemory)
	if err != nil {
		return err
	}
	defer release()
	found, err := a.services.Clicks.Latest(ctx, c.actor, search)
	if err != nil {
		return err
	}
	page, err := wanted.among(len(found.Clicks), !found.All)
	if err != nil {
		return err
	}
	return answer(c, visitList{listOf(page, found.Clicks[page.from:page.to], showVisit)})
}
