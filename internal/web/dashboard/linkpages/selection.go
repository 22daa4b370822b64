package linkpages

import (
	"slices"
	"strconv"
	"strings"

	"duan/internal/lib/fault"
	"duan/internal/link"
	"duan/internal/service/query"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// selected returns the ticked links. Each is named by its domain, a slash and its code.
func (rq *request) selected() []link.Ref {
	var refs []link.Ref
	for _, name := range rq.PostForm["link"] {
		domain, code, _ := strings.Cut(name, "/")
		refs = append(refs, link.Ref{Domain: domain, Code: code})
	}
	return refs
}

// selectionEdit is one thing to do to every ticked link.
type selectionEdit struct {
	decide func(link.View) (link.Edit, error)
	// did says what was done, less the count.
	did string
}

func changeSelection(rq *request) error {
	selected := rq.selected()
	if len(selected) == 0 {
		return errNothingTicked.New()
	}
	edit, err := rq.readSelectionEdit()
	if err != nil {
		return err
	}
	count := 0
	for _, ref := range selected {
		changed, err := rq.App.Links.Revise(rq.Context(), rq.Actor(), ref, edit.decide)
		if err != nil {
			why := fault.Explain(err)
			return errPartlyChanged.New(count, len(selected), ref.Code, why).Like(why)
		}
		if changed {
			count++
		}
	}
	if count == 0 {
		return rq.Done(i18n.Message("Nothing changed: the selected links were like that already."))
	}
	changed, all := strconv.Itoa(count), strconv.Itoa(len(selected))
	return rq.Done(i18n.Message("%s. Links changed: %s of the %s selected."), edit.did, changed, all)
}

func (rq *request) readSelectionEdit() (selectionEdit, error) {
	do := rq.Text("do")
	switch do {
	case "disable":
		return selectionEdit{setDisabled(true), rq.Say(i18n.Message("Disabled"))}, nil
	case "enable":
		return selectionEdit{setDisabled(false), rq.Say(i18n.Message("Enabled"))}, nil
	}
	tags, err := link.CleanTags(rq.TextList("tags"))
	if err != nil {
		return selectionEdit{}, err
	}
	if len(tags) == 0 {
		return selectionEdit{}, errNoTagTyped.New().In("tags")
	}
	if do == "untag" {
		return selectionEdit{removeTags(tags), rq.Say(i18n.Message("Tags removed: %s"), form.JoinList(tags))}, nil
	}
	return selectionEdit{addTags(tags), rq.Say(i18n.Message("Tags added: %s"), form.JoinList(tags))}, nil
}

func addTags(tags []string) func(link.View) (link.Edit, error) {
	return func(current link.View) (link.Edit, error) {
		return link.Edit{Tags: link.Some(slices.Concat(current.Tags, tags))}, nil
	}
}

func removeTags(tags []string) func(link.View) (link.Edit, error) {
	return func(current link.View) (link.Edit, error) {
		left := slices.DeleteFunc(current.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
		return link.Edit{Tags: link.Some(left)}, nil
	}
}

// withSelected adds the ticked links that a page lacks, so that a form which is
// shown again has all its ticks. A search may have found them on later pages, or
// a change have taken them out of the filter.
func withSelected(rq *request, page []link.View) []link.View {
	// A search shows less than two pages' worth.
	const most = 2 * query.DefaultPage
	selected := rq.selected()
	for _, ref := range selected[:min(len(selected), most)] {
		if slices.ContainsFunc(page, func(v link.View) bool { return v.Ref() == ref }) {
			continue
		}
		if view, err := rq.App.Links.Get(rq.Context(), rq.Actor(), ref); err == nil {
			page = append(page, view)
		}
	}
	return page
}
