package dashboard

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"duan/internal/lib/fault"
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
	for _, s := range []link.Status{link.StatusActive, link.StatusDisabled, link.StatusBanned, link.StatusExpired, link.StatusUsedUp, link.StatusDeleted} {
		status = status.Offer(string(s), word(rq.Language, string(s)))
	}
	status.Value = string(filter.Status)
	return show(rq, "links", "links", linksData{
		Page: page, Filtered: !filter.IsZero(), Searching: page.Next != "" && len(page.Links) < links.DefaultPage, Status: status,
	})
}

// changeSelection does one thing to every ticked link. Each is named by its
// domain, a slash and its code.
func (d *Dashboard) changeSelection(rq *request) error {
	selected := rq.PostForm["link"]
	if len(selected) == 0 {
		rq.fail(errNothingTicked.New())
	}
	done := 0
	for _, name := range selected {
		domain, code, _ := strings.Cut(name, "/")
		if err := d.changeSelected(rq, link.Ref{Domain: domain, Code: code}); err != nil {
			e := fault.Explain(err)
			rq.fail(errPartlyChanged.New(done, len(selected), code, e).Like(e))
			break
		}
		done++
	}
	if rq.Problem != nil {
		return d.linksPage(rq)
	}
	query := rq.URL.Query()
	query.Set("done", "links")
	query.Set("count", strconv.Itoa(done))
	return rq.goTo("links", query)
}

func (d *Dashboard) changeSelected(rq *request, ref link.Ref) error {
	var edit link.Edit
	switch do := rq.text("do"); do {
	case "disable", "enable":
		edit.Disabled = new(do == "disable")
	case "tag", "untag":
		view, err := d.Links.Get(rq.Context(), rq.actor(), ref)
		if err != nil {
			return err
		}
		named, err := link.CleanTags(rq.list("tags"))
		if err != nil {
			return err
		}
		if edit.Tags = link.Some(slices.Concat(view.Tags, named)); do == "untag" {
			edit.Tags.Value = slices.DeleteFunc(edit.Tags.Value, func(tag string) bool { return slices.Contains(named, tag) })
		}
	}
	_, err := d.Links.Edit(rq.Context(), rq.actor(), ref, edit)
	return err
}

// Filtered returns the address of the links that have a tag or a channel.
func (rq *request) Filtered(name, value string) string {
	return withQuery(rq.Path("links"), url.Values{name: {value}})
}

// Row returns what the templates that show one link are given.
func (rq *request) Row(v link.View) page[link.View] { return page[link.View]{rq, v} }

// Readable returns a short URL without its scheme and escapes.
func (rq *request) Readable(v link.View) string {
	_, address, _ := strings.Cut(rq.d.Site.URL(v.Domain), "://")
	return address + "/" + v.Code
}
