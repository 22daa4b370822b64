package dashboard

import (
	"net/http"

	"duan/internal/link"
	"duan/internal/service/links"
)

const recentLinks = 6

type homeData struct {
	// Made is the link that has just been made, if one has.
	Made    *link.View
	Recent  []link.View
	Domains []string
	Routing routingForm
}

func (d *Dashboard) homePage(rq *request) error {
	data := homeData{Domains: rq.openDomains()}
	data.Routing = rq.newRoutingForm(link.Settings{}, func(facts link.Facts) (links.Trial, error) {
		r, err := rq.readRequest()
		if err != nil {
			return links.Trial{}, err
		}
		return d.Links.TryRequest(rq.Context(), rq.actor(), r, facts)
	})
	if ref := rq.ref(); ref.Code != "" && rq.Problem == nil {
		made, err := d.Links.Get(rq.Context(), rq.actor(), ref)
		if err != nil {
			return err
		}
		data.Made = &made
	}
	recent, err := d.Links.List(rq.Context(), rq.actor(), link.Filter{}, "", recentLinks)
	if err != nil && rq.Problem == nil {
		return err
	}
	data.Recent = recent.Links
	return show(rq, "home", "home", data)
}

func (d *Dashboard) shorten(rq *request) error {
	r, err := rq.readRequest()
	if err != nil {
		return err
	}
	made, err := d.Links.CreateOne(rq.Context(), rq.actor(), r)
	if err != nil {
		return err
	}
	return rq.goTo("", refQuery(made.Link.Ref()))
}

// readRequest returns the link that the form asks for.
func (rq *request) readRequest() (r link.Request, err error) {
	r = link.Request{
		LongURL: rq.Form.Get("longURL"), Alias: rq.text("alias"), Domain: rq.text("domain"), Channel: rq.text("channel"),
		Campaign: rq.text("campaign"), Password: rq.Form.Get("password"), Secret: rq.checked("secret"),
		Settings: link.Settings{
			Title:        rq.text("title"),
			Tags:         rq.list("tags"),
			VisitRate:    rq.text("visitRate"),
			ForwardQuery: rq.checked("forwardQuery"),
			ExternalID:   rq.text("externalID"),
		},
	}
	if r.Metadata, err = rq.metadata(); err != nil {
		return r, err
	}
	if r.ExpiresAt, err = link.ParseExpiry(rq.text("expiresAt"), rq.now()); err != nil {
		return r, err
	}
	if r.MaxVisits, err = rq.number("maxVisits"); err != nil {
		return r, err
	}
	status, err := rq.number("redirect")
	if r.Redirect = int(status); err != nil {
		return r, err
	}
	err = rq.readNewRouting(&r)
	return r, err
}

// publicHome is the site's root: a form for anyone, if that is allowed.
func (d *Dashboard) publicHome(rq *request) error {
	if _, err := d.Accounts.Anonymous(rq.address()); err != nil {
		http.Redirect(rq.w, rq.Request, rq.Path(""), http.StatusFound)
		return nil
	}
	return show(rq, "public", "", homeData{Made: rq.outcome.Link})
}

func (d *Dashboard) shortenAnonymously(rq *request) error {
	actor, err := d.Accounts.Anonymous(rq.address())
	if err != nil {
		return err
	}
	result, err := d.Links.CreateOne(rq.Context(), actor, link.Request{LongURL: rq.Form.Get("longURL")})
	if err != nil {
		return err
	}
	rq.outcome.Link = &result.Link
	return nil
}
