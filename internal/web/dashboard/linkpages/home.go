package linkpages

import (
	"net/http"
	"slices"

	"duan/internal/link"
	"duan/internal/service/links"
	"duan/internal/web/dashboard/page"
)

const recentLinks = 6

type homeData struct {
	// Made is the link that has just been made, if one has.
	Made   *link.View
	Recent []link.View
	// IsStarting is set until the viewer has a campaign, or more than a few links.
	IsStarting bool
	Domains    []string
	Routing    routingForm
}

func homePage(rq *request) error {
	data := homeData{Domains: rq.OpenDomains()}
	data.Routing = rq.newRoutingForm(link.Settings{}, func(facts link.Facts) (links.Trial, error) {
		r, err := rq.readRequest()
		if err != nil {
			return links.Trial{}, err
		}
		return rq.App.Links.TryRequest(rq.Context(), rq.Actor(), r, facts)
	})
	if ref := rq.Ref(); ref.Code != "" && !rq.IsPost() {
		made, err := rq.App.Links.Get(rq.Context(), rq.Actor(), ref)
		if err != nil {
			return err
		}
		data.Made = &made
	}
	recent, err := rq.App.Query.List(rq.Context(), rq.Actor(), link.Filter{}, "", recentLinks)
	if err != nil && rq.Problem == nil {
		return err
	}
	data.Recent = recent.Links
	data.IsStarting = recent.Next == "" && !slices.ContainsFunc(recent.Links, func(v link.View) bool { return v.Campaign != "" })
	return show(rq, "home", "home", data)
}

func shorten(rq *request) error {
	r, err := rq.readRequest()
	if err != nil {
		return err
	}
	made, err := rq.App.Links.CreateOne(rq.Context(), rq.Actor(), r)
	if err != nil {
		return err
	}
	return rq.GoTo("", page.RefQuery(made.Link.Ref()))
}

// readRequest returns the link that the form asks for.
func (rq *request) readRequest() (r link.Request, err error) {
	r = link.Request{
		LongURL: rq.Form.Get("longURL"), Alias: rq.Text("alias"), Domain: rq.Text("domain"), Channel: rq.Text("channel"),
		Campaign: rq.Text("campaign"), Password: rq.Form.Get("password"), Secret: rq.Checked("secret"),
		Settings: link.Settings{
			Title:        rq.Text("title"),
			Tags:         rq.TextList("tags"),
			VisitRate:    rq.Text("visitRate"),
			ForwardQuery: rq.Checked("forwardQuery"),
			ExternalID:   rq.Text("externalID"),
		},
	}
	if r.Metadata, err = rq.metadata(); err != nil {
		return r, err
	}
	if r.ExpiresAt, err = link.ParseExpiry(rq.Text("expiresAt"), rq.Now()); err != nil {
		return r, err
	}
	if r.MaxVisits, err = rq.Number("maxVisits"); err != nil {
		return r, err
	}
	status, err := rq.Number("redirect")
	if r.Redirect = int(status); err != nil {
		return r, err
	}
	err = rq.readNewRouting(&r)
	return r, err
}

// publicHome is the site's root: a form for anyone, if that is allowed.
func publicHome(rq *request) error {
	if _, err := rq.App.Keys.Anonymous(rq.Address()); err != nil {
		http.Redirect(rq.Writer, rq.Request, rq.Path(""), http.StatusFound)
		return nil
	}
	return show(rq, "public", "", homeData{Made: rq.Outcome().Link})
}

func shortenAnonymously(rq *request) error {
	actor, err := rq.App.Keys.Anonymous(rq.Address())
	if err != nil {
		return err
	}
	result, err := rq.App.Links.CreateOne(rq.Context(), actor, link.Request{LongURL: rq.Form.Get("longURL")})
	if err != nil {
		return err
	}
	rq.ShowLink(&result.Link)
	return nil
}
