package batch

import (
	"bytes"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"duan/internal/link"
)

// Where is the filters of a list, in the body of a request that changes links.
// Unlike a list it refuses a blank value, which would widen what is changed.
type Where struct {
	Search     Values `json:"q,omitzero" required:"false"`
	Tag        Values `json:"tag,omitzero" required:"false"`
	Channel    Values `json:"channel,omitzero" required:"false"`
	Campaign   Values `json:"campaign,omitzero" required:"false"`
	ExternalID Values `json:"externalID,omitzero" required:"false"`
	LongURL    Values `json:"longURL,omitzero" required:"false"`
	Status     Values `json:"status,omitzero" required:"false"`
	Clicked    Values `json:"clicked,omitzero" required:"false"`
	Owner      Values `json:"owner,omitzero" required:"false" doc:"Without it, only the caller's own links. From an admin, * is everyone's."`
	Team       Values `json:"team,omitzero" required:"false" doc:"A team's links, in place of the caller's own."`
}

// Values are what one filter is given. A link must match them all.
type Values []string

// UnmarshalJSON reads a text, a list of texts, true or false. It reads null and
// an empty list as a blank value, so that they are refused like one.
func (v *Values) UnmarshalJSON(data []byte) error {
	list := make([]string, 1)
	var err error
	switch {
	case string(data) == "true" || string(data) == "false":
		list[0] = string(data)
	case bytes.HasPrefix(data, []byte("[")):
		err = json.Unmarshal(data, &list)
	default:
		err = json.Unmarshal(data, &list[0])
	}
	if len(list) == 0 {
		list = []string{""}
	}
	*v = append(*v, list...)
	return err
}

// namedFilter is one field of a Where.
type namedFilter struct {
	name   string
	values *Values
	// private is set if the values can tell of a person, and so stay out of the audit log.
	private bool
}

func (w *Where) filters() []namedFilter {
	return []namedFilter{
		{name: "campaign", values: &w.Campaign},
		{name: "channel", values: &w.Channel},
		{name: "tag", values: &w.Tag, private: true},
		{name: "externalID", values: &w.ExternalID, private: true},
		{name: "longURL", values: &w.LongURL, private: true},
		{name: "q", values: &w.Search, private: true},
		{name: "status", values: &w.Status},
		{name: "clicked", values: &w.Clicked},
		{name: "owner", values: &w.Owner},
		{name: "team", values: &w.Team},
	}
}

// WhereOf returns the filters in a URL's query.
func WhereOf(query url.Values) Where {
	var w Where
	for _, f := range w.filters() {
		*f.values = query[f.name]
	}
	return w
}

// Query is the reverse of WhereOf.
func (w Where) Query() url.Values {
	query := url.Values{}
	for _, f := range w.filters() {
		if len(*f.values) > 0 {
			query[f.name] = *f.values
		}
	}
	return query
}

func (w Where) filter() (link.Filter, error) {
	query := w.Query()
	everything := len(query) == 1 && slices.Contains(w.Owner, link.AllOwners)
	if len(query) == 0 || everything {
		return link.Filter{}, errNoFilter.New().In("where")
	}
	for _, f := range w.filters() {
		if slices.ContainsFunc(*f.values, isBlank) {
			return link.Filter{}, errBlankFilter.New(f.name).In("where")
		}
	}
	for _, status := range w.Status {
		if !slices.Contains(link.Statuses, link.Status(status)) {
			return link.Filter{}, errNoSuchStatus.New(status).In("where")
		}
	}
	return link.ReadFilter(query)
}

// mayNamePerson reports whether any filter can single out a customer.
func (w Where) mayNamePerson() bool {
	return slices.ContainsFunc(w.filters(), func(f namedFilter) bool { return f.private && len(*f.values) > 0 })
}

func isBlank(text string) bool { return strings.TrimSpace(text) == "" }

// describe returns the filters as the audit log shows them.
func (w Where) describe() string {
	var parts []string
	for _, f := range w.filters() {
		switch {
		case len(*f.values) == 0:
		case f.private:
			parts = append(parts, f.name)
		default:
			parts = append(parts, f.name+" "+strings.Join(*f.values, " and "))
		}
	}
	return "by " + strings.Join(parts, ", ")
}
