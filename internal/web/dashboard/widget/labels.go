package widget

import (
	"encoding/json"
	"slices"
	"strings"

	"duan/internal/service/labels"
	"duan/internal/web/dashboard/page"
)

// offered is how many tags or channels are offered at a time.
const offered = 12

// labelKinds holds the filters that name a label.
var labelKinds = map[string]labels.Kind{"tag": labels.Tag, "channel": labels.Channel}

func (rq *Kit) labelsLike(filter, prefix string) ([]string, error) {
	page, err := rq.App.Labels.List(rq.Context(), rq.Actor(), labels.Query{Kind: labelKinds[filter], Prefix: prefix, Limit: offered})
	names := make([]string, len(page.Labels))
	for i, label := range page.Labels {
		names[i] = label.Name
	}
	return names, err
}

// OfferLabels answers the script that completes tags and channels as they are typed.
func OfferLabels(view *page.View) error {
	rq := &Kit{view}
	if labelKinds[rq.Text("filter")] == "" {
		return page.ErrNoPage
	}
	names, err := rq.labelsLike(rq.Text("filter"), rq.Text("q"))
	if err != nil {
		return err
	}
	rq.Writer.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(rq.Writer).Encode(names)
}

// UnknownLabel is a tag or channel in the address that no link has.
type UnknownLabel struct {
	Filter, Name string
	// Known are the names that start like it, or else the first of all.
	Known []string
}

// UnknownLabels returns the filters that can match nothing, with names that would.
func (rq *Kit) UnknownLabels() ([]UnknownLabel, error) {
	var unknown []UnknownLabel
	for _, filter := range []string{"tag", "channel"} {
		name := strings.TrimSpace(rq.URL.Query().Get(filter))
		if name == "" || rq.Problem != nil {
			continue
		}
		known, err := rq.labelsLike(filter, name)
		if err == nil && len(known) == 0 {
			known, err = rq.labelsLike(filter, "")
		}
		if err != nil {
			return nil, err
		}
		if !slices.Contains(known, name) {
			unknown = append(unknown, UnknownLabel{Filter: filter, Name: name, Known: known})
		}
	}
	return unknown, nil
}

// FilterValues returns a filter's values in the address, or one empty value, so
// that a form shows every filter that applies.
func (rq *Kit) FilterValues(name string) []string {
	values := rq.URL.Query()[name]
	if rq.PostForm.Has(name) { // typed before a change of language or theme
		values = slices.Clone(rq.PostForm[name])
	}
	values = slices.DeleteFunc(values, func(value string) bool { return value == "" })
	if len(values) == 0 {
		return []string{""}
	}
	return values
}

// Exported returns the address of a CSV file of the links that this page lists.
func (rq *Kit) Exported() string {
	query := rq.URL.Query()
	query.Del("cursor")
	query.Set("format", "csv")
	return rq.Path("export") + "?" + query.Encode()
}
