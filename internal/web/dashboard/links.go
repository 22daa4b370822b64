package dashboard

import (
	"net/url"
	"strings"

	"duan/internal/link"
	"duan/internal/service/links"
	"duan/internal/web/i18n"
)

type linksData struct {
	link.Page
	Filtered bool
	// Searching is set if the page is short because only some links have been read.
	Searching bool
	Status    field
}

func (rq *request) filter() (link.Filter, error) { return link.ReadFilter(rq.URL.Query()) }

func (d *Dashboard) linksPage(rq *request) error {
	filter, err := rq.filter()
	if err != nil {
		return err
	}
	page, err := d.Links.List(rq.Context(), rq.actor(), filter, rq.URL.Query().Get("cursor"), links.DefaultPage)
	if err != nil {
		rq.fail(err)
	}
	status := rq.Field("status", "select", "").Offer("", rq.Language.Say(i18n.Message("Any status")))
	for _, s := range link.Statuses {
		status = status.Offer(string(s), word(rq.Language, string(s)))
	}
	data := linksData{
		Page:      page,
		Filtered:  !filter.IsZero(),
		Searching: page.Next != "" && len(page.Links) < links.DefaultPage,
		Status:    status.Or(string(filter.Status)),
	}
	data.Links = d.withSelected(rq, page.Links)
	return show(rq, "links", "links", data)
}

// Filtered returns the address of the links that have a tag, a channel or an external id.
func (rq *request) Filtered(name, value string) string {
	return withQuery(rq.Path("links"), url.Values{name: {value}})
}

// Row returns what the templates that show one link are given.
func (rq *request) Row(v link.View) page[link.View] { return page[link.View]{rq, v} }

// Readable returns a short URL without its scheme and escapes.
func (rq *request) Readable(v link.View) string { return rq.readable(v.Ref()) }

func (rq *request) readable(ref link.Ref) string {
	_, address, _ := strings.Cut(rq.d.Site.URL(ref.Domain), "://")
	return address + "/" + ref.Code
}
