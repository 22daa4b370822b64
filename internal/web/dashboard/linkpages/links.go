package linkpages

import (
	"duan/internal/link"
	"duan/internal/service/query"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

type linksData struct {
	link.Page
	Filtered bool
	// Searching is set if the page is short because only some links have been read.
	Searching bool
	Status    form.Field
}

func linksPage(rq *request) error {
	filter, err := rq.LinkFilter()
	if err != nil {
		return err
	}
	found, err := rq.App.Query.List(rq.Context(), rq.Actor(), filter, rq.URL.Query().Get("cursor"), query.DefaultPage)
	if err != nil {
		rq.Fail(err)
	}
	status := rq.Field("status", "select", "").Offer("", rq.Language.Say(i18n.Message("Any status")))
	for _, s := range link.Statuses {
		status = status.Offer(string(s), page.Word(rq.Language, string(s)))
	}
	data := linksData{
		Page:      found,
		Filtered:  !filter.IsZero(),
		Searching: found.Next != "" && len(found.Links) < query.DefaultPage,
		Status:    status.Or(string(filter.Status)),
	}
	data.Links = withSelected(rq, found.Links)
	return show(rq, "links", "links", data)
}
