package widget

import (
	"slices"
	"strings"

	"duan/internal/link"
	"duan/internal/web/dashboard/page"
	"duan/internal/web/form"
	"duan/internal/web/i18n"
)

// Chip is a filter that applies.
type Chip struct {
	Label, Value string
	// Without is the page's address without it.
	Without string
}

type linkFilter struct {
	name  string
	label i18n.Message
}

var linkFilters = []linkFilter{
	{"q", i18n.Message("Search")},
	{"tag", i18n.Message("Tag")},
	{"channel", i18n.Message("Channel")},
	{"campaign", i18n.Message("Campaign")},
	{"externalID", i18n.Message("Customer's id")},
	{"status", i18n.Message("Status")},
	{"clicked", i18n.Message("Clicks")},
	{"longURL", i18n.Message("Destination")},
	{"owner", i18n.Message("Owner")},
	{"team", i18n.Message("Team")},
}

// LinkChips returns the filters of links in the page's address, in words.
func (rq *Kit) LinkChips() (chips []Chip) {
	for _, f := range linkFilters {
		for i, value := range rq.URL.Query()[f.name] {
			if strings.TrimSpace(value) == "" {
				continue
			}
			query := rq.URL.Query()
			query.Del("cursor")
			query[f.name] = slices.Delete(query[f.name], i, i+1)
			without := page.WithQuery(rq.App.Site.Path()+rq.URL.EscapedPath(), query)
			chips = append(chips, Chip{Label: rq.Say(f.label), Value: rq.filterValue(f.name, value), Without: without})
		}
	}
	return chips
}

func (rq *Kit) filterValue(name, value string) string {
	switch {
	case name == "status":
		return page.Word(rq.Language, value)
	case name == "clicked" && value == string(link.WasClicked):
		return rq.Say(i18n.Message("Clicked"))
	case name == "clicked":
		return rq.Say(i18n.Message("Not clicked"))
	case name == "owner" && value == link.AllOwners:
		return rq.Say(i18n.Message("All owners"))
	case name == "longURL":
		return link.Display(value)
	}
	return value
}

// FilterMenu is the fields with which filters are added, and the parameters that its form keeps.
type FilterMenu struct {
	Fields []form.Field
	Kept   []page.HiddenField
	// IsOpen is set if one of the fields was refused.
	IsOpen bool
}

// FilterMenu offers some filters of links. A further tag is added to those that apply, and the others are replaced.
func (rq *Kit) FilterMenu(names ...string) FilterMenu {
	if rq.IsAdmin() && rq.Session.Team == 0 {
		names = append(names, "owner")
	}
	var menu FilterMenu
	for _, f := range linkFilters {
		if f.name == "q" || !slices.Contains(names, f.name) {
			continue
		}
		field := rq.filterField(f)
		if f.name == "tag" {
			field.Value = ""
		}
		menu.Fields = append(menu.Fields, field)
		menu.IsOpen = menu.IsOpen || field.Error != ""
	}
	menu.Kept = rq.Kept(slices.DeleteFunc(names, func(name string) bool { return name == "tag" })...)
	return menu
}

func (rq *Kit) filterField(f linkFilter) form.Field {
	var values []string
	switch f.name {
	case "status":
		for _, status := range link.Statuses {
			values = append(values, string(status))
		}
	case "clicked":
		values = []string{string(link.WasClicked), string(link.NotClicked)}
	default:
		return rq.FieldFor(f.name, "text", f.label)
	}
	field := rq.FieldFor(f.name, "select", f.label).Offer("", rq.Say(i18n.Message("Any")))
	for _, value := range values {
		field = field.Offer(value, rq.filterValue(f.name, value))
	}
	return field
}
